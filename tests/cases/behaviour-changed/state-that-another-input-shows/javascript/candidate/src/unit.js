export class Bin {
  constructor(size) {
    this._room = size + 1;
  }

  holds(count) {
    return count <= this._room;
  }
}
