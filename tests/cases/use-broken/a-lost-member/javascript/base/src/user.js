import { Shelf, Size } from "./unit.js";

export class ColdShelf extends Shelf {
  isFull() {
    return this.free() === 0;
  }

  half() {
    return super.free() / 2;
  }
}

export function spare() {
  return new Shelf().free();
}

export function biggest() {
  return Size.BIG;
}

export function deep(topShelf) {
  return topShelf.depth > 2;
}
