export function ships(order) {
  return order.total > 0;
}

export function fee(total, isMember) {
  if (total > 100) {
    return 0;
  }
  return 5;
}
