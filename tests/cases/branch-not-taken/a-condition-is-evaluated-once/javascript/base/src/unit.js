export function f(ask) {
  if (ask()) return 1;
  return 0;
}
