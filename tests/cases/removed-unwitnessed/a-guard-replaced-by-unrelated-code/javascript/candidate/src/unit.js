export function f(x) {
  if (x > 50) x += 7;
  return x;
}
