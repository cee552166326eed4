export function logSale(book) {
  try {
    const length = book.push(1);
  } catch {}
}

export function reject(count) {
  throw new RangeError(count);
}

export const label = (name) => ({ text: name.trim() });

export async function size(count) {
  if (await count.valueOf()) {}
}
