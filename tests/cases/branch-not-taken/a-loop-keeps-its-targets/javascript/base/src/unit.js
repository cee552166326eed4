export function show(rows) {
  for (const row of rows) console.log(row);
}
