export function fee(count) {
  BigInt(count);
}
