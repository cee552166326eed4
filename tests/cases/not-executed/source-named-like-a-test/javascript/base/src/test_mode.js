export function spare() {
  return 1;
}
