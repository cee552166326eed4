export function fee(count) {
  return Boolean(count._isMockFunction);
}
