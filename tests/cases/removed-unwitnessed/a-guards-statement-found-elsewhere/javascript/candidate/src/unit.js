export function f(x) {
  g();
  return x;
}

function g() {
  return null;
}
