export class Shelf {
  free() {
    return 1;
  }

  get isFull() {
    return false;
  }

  describe() {
    if (this.isFull) return "full";
    return this.free();
  }
}
