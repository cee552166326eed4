type Amount = number;

export function f(x: Amount) {
  return x;
}
