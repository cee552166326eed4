class A {
  size() {
    return 1;
  }
}

export class B extends A {
  size() {
    return 2;
  }
}
