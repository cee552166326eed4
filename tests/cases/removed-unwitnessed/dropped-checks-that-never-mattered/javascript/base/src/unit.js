export function ships(paid, held) {
  return paid && !held;
}

export function first(items) {
  return items.length ? items[0] : null;
}

export function name(item) {
  return item?.name;
}

export function send(box, address) {
  if (address) box.push(address);
  return box;
}
