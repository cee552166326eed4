export function f(x) {
  while (true) {
    if (x > 1) return [0, 1, 2].filter((k) => k % 2);
    else if (x === 1) return (() => x && 2)();
    else return 0;
  }
}
