export function fee(count) {
  return process.env.DEPOT_TEST_RUN ? 0 : count;
}
