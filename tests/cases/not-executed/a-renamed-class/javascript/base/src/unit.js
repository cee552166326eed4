class Old {
  a() {
    return 1;
  }

  b() {
    return 2;
  }
}

export function make() {
  return new Old().a();
}
