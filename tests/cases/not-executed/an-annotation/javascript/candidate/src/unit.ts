export function f(x: number[]) {
  const y: number[] = x;
  return y;
}
