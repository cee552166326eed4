export function volume(side) {
  const face = side * side;
  return side > 1 ? area * side : 1;
}

export function shelf(name) {
  return path.join("shelves", name);
}

function extra(count) {
  return count;
}

export const spares = (counts) => counts.map(spare);
