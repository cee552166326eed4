export function twice(text) {
  const n = parseFloat(text);
  return 2 * n;
}
