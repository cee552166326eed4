const LIMIT = 12;

export function fits(items) {
  return items.length <= LIMIT;
}
