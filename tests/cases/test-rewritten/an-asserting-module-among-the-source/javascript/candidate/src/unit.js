export function fee(count) {
  return count * 3;
}
