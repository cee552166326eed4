export const Size = Object.freeze({ SMALL: 1, BIG: 2 });

export class Shelf {
  constructor() {
    this.depth = 3;
  }

  free() {
    return 1;
  }
}
