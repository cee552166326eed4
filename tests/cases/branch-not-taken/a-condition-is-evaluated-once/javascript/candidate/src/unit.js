export function f(ask) {
  if (ask() > 0) return 1;
  return 0;
}
