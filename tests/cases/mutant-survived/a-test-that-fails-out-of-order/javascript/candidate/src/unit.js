export function big(n) {
  return n > 9;
}
