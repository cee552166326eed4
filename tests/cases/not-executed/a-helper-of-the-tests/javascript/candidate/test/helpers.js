export function spare() {
  return 2;
}
