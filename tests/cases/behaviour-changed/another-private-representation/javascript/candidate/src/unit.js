export class Bin {
  #used = 0;
  constructor(size) {
    this.size = size;
  }
  add(count) {
    this.#used += count;
  }
  room() {
    return this.size - this.#used;
  }
}
