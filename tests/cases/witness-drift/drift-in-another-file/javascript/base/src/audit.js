export function note(counts) {
  return [...counts];
}
