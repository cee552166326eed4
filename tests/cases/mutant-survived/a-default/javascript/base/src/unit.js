export function pad(width = 1) {
  return width;
}
