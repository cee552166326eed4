function make() {
  return 1 + 1;
}

export const MADE = make();
