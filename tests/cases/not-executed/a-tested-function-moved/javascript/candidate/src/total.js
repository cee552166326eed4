export function total(counts) {
  return counts.reduce((sum, count) => sum + count, 0);
}
