export function f(x) {
  if (x < 0) return null;
  return x;
}
