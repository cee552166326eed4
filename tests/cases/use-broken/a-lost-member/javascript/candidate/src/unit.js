export const Size = Object.freeze({ SMALL: 1, LARGE: 2 });

export class Shelf {
  constructor() {
    this.width = 3;
  }

  room() {
    return 1;
  }
}
