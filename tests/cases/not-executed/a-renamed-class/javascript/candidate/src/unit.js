class New {
  a() {
    return 1;
  }

  b() {
    return 2;
  }
}

export function make() {
  return new New().a();
}
