import { EventEmitter } from "node:events";

export class Shelf extends EventEmitter {
  fill() {
    return this.emit("full");
  }
}

export class Counted {
  twice() {
    return this.find() * 2;
  }
}

export class Bin extends Counted {
  size = 1;

  find() {
    return 1;
  }
}

export const firstEmpty = (counts) => counts.find((count) => count === 0);
