type Amount = number | bigint;
export type Text = string;

export function f(x: Amount) {
  return x;
}
