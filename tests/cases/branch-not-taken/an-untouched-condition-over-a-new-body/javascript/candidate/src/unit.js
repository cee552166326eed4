export function fill(row, form) {
  if (form) {
    console.log("filled", 5);
  }
}
