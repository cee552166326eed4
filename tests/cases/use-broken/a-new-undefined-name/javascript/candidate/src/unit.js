export function check(count) {
  throw new StockError(count);
}
