export const parse = (text) => JSON.parse(text);

export function refuse(count) {
  throw new TypeError("no");
}

export function first(items) {
  return items[0];
}

export function last(items) {
  return items.pop();
}

export function nameOf(item) {
  try {
    const name = item.name;
    return name;
  } catch {
    return null;
  }
}
