export function f(d) {
  return d.a;
}
