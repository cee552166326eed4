export function halvings(count) {
  let steps = 0;
  for (let left = count; left !== 1; left = Math.floor(left / 2)) steps += 1;
  return steps;
}
