export function fee(total, isMember) {
  if (total > 100 && isMember) {
    return 0;
  }
  return 5;
}

export function names(rows) {
  const found = [];
  for (const row of rows) {
    if (row.public) {
      found.push(row.name);
    }
  }
  return found;
}
