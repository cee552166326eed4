export function fee(count) {
  if (count === 0) return 1;
  return count * 2;
}
