export function check(count) {
  throw new RangeError(count);
}
