class New {
  a() {
    return 1;
  }

  b() {
    return 3;
  }
}

export function make() {
  return new New().a();
}
