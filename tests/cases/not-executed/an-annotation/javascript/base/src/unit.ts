export function f(x) {
  const y = x;
  return y;
}
