export function labelBefore(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}

export function labelAfter(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}

export function member(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}

export function call(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}

export function fallback(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}

export function initial(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}
