export function ship(weight, days) {
  let cost = 6;
  cost += weight;
  let note = "late";
  if (days <= 3) note = "soon";
  return [cost, note];
}
