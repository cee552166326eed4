export class Bin {
  #items = [];
  constructor(size) {
    this.size = size;
  }
  add(count) {
    this.#items.push(count);
  }
  room() {
    return this.size - this.#items.reduce((sum, count) => sum + count, 0);
  }
}
