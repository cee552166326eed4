export class Bin {
  constructor(size) {
    this._room = size;
  }

  holds(count) {
    return count <= this._room;
  }
}
