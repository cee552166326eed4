export function pinned(n) {
  return n > 9;
}

export function boundary(n) {
  return n > 9;
}

export function record(book, n) {
  book.push(n);
}

export function forget(book, n) {
  book.push(n);
}

export function logged(n) {
  console.info("n is %s", n + 1);
}

export function shown(catalog) {
  catalog.info(2);
}
