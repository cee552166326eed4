export function twice(text) {
  const n = Number(String(text));
  return 2 * n;
}
