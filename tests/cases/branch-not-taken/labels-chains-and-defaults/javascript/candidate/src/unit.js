export function labelBefore(kind, user) {
  switch (kind) {
    case "b":
    case "a":
      return 1;
  }
  return 0;
}

export function labelAfter(kind, user) {
  switch (kind) {
    case "a":
    case "b":
      return 1;
  }
  return 0;
}

export function member(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return user?.nmae;
}

export function call(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return [user][0]?.nmae();
}

export function fallback(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return kind ?? 5;
}

export function initial(kind = "q", user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}
