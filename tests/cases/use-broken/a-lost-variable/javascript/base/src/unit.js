import path from "node:path";

export function volume(side) {
  const area = side * side;
  return side > 1 ? area * side : 1;
}

export function shelf(name) {
  return path.join("shelves", name);
}

function spare(count) {
  return count;
}

export const spares = (counts) => counts.map(spare);
