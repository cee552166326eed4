let calls = 0;

export function size() {
  calls += 1;
  if (calls === 1) {
    return 40;
  }
  return 2 + 2;
}
