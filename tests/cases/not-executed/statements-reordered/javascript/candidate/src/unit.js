export function f(log) {
  log.push(1);
  log.splice(0);
}

export function g() {
  return 2;
}
