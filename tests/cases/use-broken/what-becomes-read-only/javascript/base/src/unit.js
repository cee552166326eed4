let orders = 0;

export class Shelf {
  size = 1;
}

export function refill() {
  let count = 1;
  count = 5;
  orders++;
  new Shelf().size = count;
}
