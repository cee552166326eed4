export function refund(paid, days) {
  if (days > 31) return 0;
  return paid;
}
