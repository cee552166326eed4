const orders = 0;

export class Shelf {
  get size() {
    return 1;
  }
}

export function refill() {
  const count = 1;
  count = 5;
  orders++;
  new Shelf().size = count;
}
