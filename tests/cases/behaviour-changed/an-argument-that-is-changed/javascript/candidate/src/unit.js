export function smallest(counts) {
  return counts.sort()[0];
}
