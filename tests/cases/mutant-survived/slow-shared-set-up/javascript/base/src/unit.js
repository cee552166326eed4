export function same(items) {
  return items;
}
