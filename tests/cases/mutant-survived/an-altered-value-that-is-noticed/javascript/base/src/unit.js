export function twice(text) {
  const n = Number(text);
  return 2 * n;
}
