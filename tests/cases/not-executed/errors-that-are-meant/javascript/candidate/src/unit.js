export const parse = (text) => JSON.parse(text.trim());

export function refuse(count) {
  throw new TypeError(`not ${count}`);
}

export function first(items) {
  return items.at(0);
}

export function last(items) {
  return items.at(-1);
}

export function nameOf(item) {
  try {
    const name = item.name.trim();
    return name;
  } catch {
    return null;
  }
}
