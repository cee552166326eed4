export function show(rows) {
  for (const row of rows.sort()) console.log(row);
}
