export function ships(paid, held) {
  return paid && !held;
}

export function name(item) {
  return item.alias ?? item.name;
}

export function urgent(count, rush) {
  if ((rush && count > 5) || count > 8) return true;
  return false;
}
