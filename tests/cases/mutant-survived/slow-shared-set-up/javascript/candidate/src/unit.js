export function same(items) {
  return Array.from(items);
}
