export function inStock(action) {
  return (count) => action(Math.max(count, 0));
}
