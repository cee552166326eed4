import { EventEmitter } from "node:events";

export class Shelf extends EventEmitter {
  emit() {
    return true;
  }

  fill() {
    return this.emit("full");
  }
}

export class Counted {
  find() {
    return 1;
  }

  twice() {
    return this.find() * 2;
  }
}

export class Bin extends Counted {
  size = 1;
}

export const firstEmpty = (counts) => counts.find((count) => count === 0);
