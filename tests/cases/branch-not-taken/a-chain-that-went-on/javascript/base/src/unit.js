export function label(kind, user) {
  switch (kind) {
    case "a":
      return 1;
  }
  return 0;
}
