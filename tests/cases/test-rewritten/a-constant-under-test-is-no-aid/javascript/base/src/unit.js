export function fee(count) {
  return count * 2;
}
