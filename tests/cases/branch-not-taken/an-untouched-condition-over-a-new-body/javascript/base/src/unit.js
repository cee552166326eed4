export function fill(row, form) {
  if (form) {
    [row.a, row.b, row.c, row.d] = [1, 2, 3, 4];
  }
}
