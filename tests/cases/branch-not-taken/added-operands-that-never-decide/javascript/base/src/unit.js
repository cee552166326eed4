export function ships(paid, held) {
  return paid;
}

export function name(item) {
  return item.name;
}

export function urgent(count, rush) {
  if (count > 8) return true;
  return false;
}
