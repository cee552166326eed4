export function f(ask) {
  if (ask() && ask !== null) return 1;
  return 0;
}
