export function fee(total, isMember) {
  return total > 100 ? 0 : 5;
}

export function names(rows) {
  return rows.map((row) => row.name);
}
