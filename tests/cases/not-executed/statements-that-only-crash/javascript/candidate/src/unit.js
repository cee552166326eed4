export function logSale(book) {
  try {
    const length = book.append(1);
  } catch {}
}

export function reject(count) {
  throw new count(1);
}

export const label = (name) => ({ text: name.strip() });

export async function size(count) {
  if (await count.value()) {}
}
