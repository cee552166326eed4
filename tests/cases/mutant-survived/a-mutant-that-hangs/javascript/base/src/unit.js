export function steps(left) {
  let taken = 0;
  while (left > 0) {
    left -= 1;
    taken++;
  }
  return taken;
}
