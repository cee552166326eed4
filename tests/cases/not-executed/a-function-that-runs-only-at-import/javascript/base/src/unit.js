function make() {
  return 2;
}

export const MADE = make();
