export function single() {
  return 1;
}
