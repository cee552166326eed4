export function pinned(n) {
  return n >= 10;
}

export function boundary(n) {
  return n >= 10;
}

export function record(book, n) {
  book.splice(book.length, 0, n);
}

export function forget(book, n) {
  book.splice(book.length, 0, n);
}

export function logged(n) {
  console.debug("n");
}

export function shown(catalog) {
  catalog.info(1);
}
