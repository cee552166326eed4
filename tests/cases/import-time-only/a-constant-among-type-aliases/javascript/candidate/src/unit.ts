type Amount = number;
export const LIMITS = [1, 2];

export function f(x: Amount) {
  return x;
}
