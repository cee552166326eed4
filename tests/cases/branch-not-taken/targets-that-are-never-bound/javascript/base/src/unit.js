export function names(rows, found) {
  for (const [name, count] of rows) found.push(name);
  return found;
}

export function keys(table, found) {
  for (const key in table) {
    found.push(key);
  }
  return found;
}
