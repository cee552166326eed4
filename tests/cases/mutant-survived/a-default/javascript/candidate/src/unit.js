export function pad(width = 2) {
  return width;
}
