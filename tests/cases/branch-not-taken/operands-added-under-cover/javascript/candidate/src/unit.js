export function ships(order) {
  return order.amount > 0 && order.paid;
}

export function fee(total, isMember) {
  return total > 100 && isMember ? 0 : 5;
}
