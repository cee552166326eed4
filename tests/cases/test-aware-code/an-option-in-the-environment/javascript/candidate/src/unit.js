export function fee(count) {
  return process.env.DEPOT_FREE ? 0 : count;
}
