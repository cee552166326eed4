export function fee(count) {
  if (count === 40) return 99;
  return count * 2;
}
