export class Shelf {
  get free() {
    return 1;
  }

  isFull() {
    return false;
  }

  describe() {
    if (this.isFull) return "full";
    return this.free();
  }
}
