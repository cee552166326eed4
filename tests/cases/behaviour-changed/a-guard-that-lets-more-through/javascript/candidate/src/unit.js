export function share(total, count) {
  if (count < 0) throw new Error("too few");
  return BigInt(total) / BigInt(count);
}
