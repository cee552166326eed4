export function smallest(counts) {
  return counts.toSorted()[0];
}
