export function ships(paid, held) {
  return paid;
}

export function first(items) {
  return items[0];
}

export function name(item) {
  return item.name;
}

export function send(box, address) {
  box.push(address);
  return box;
}
