export function g() {
  return 2;
}

export function f(log) {
  log.splice(0);
  log.push(1);
}
