import * as fs from "node:fs";

let number = 0;

export const ticket = (name) => name + "-" + ++number;

export function save(path, text) {
  fs.writeFileSync(path, text);
}

export function both(get) {
  return get("a")[0] + get("a")[1];
}

export function announce(emit) {
  emit({ n: 1, kind: 2 });
}

export class Counter {
  constructor(start) {
    this._count = start;
  }
  add(more) {
    this._count += more;
    return this._count;
  }
}

export async function retry(act, left) {
  try {
    return await act();
  } catch (error) {
    if (left === 0) throw error;
    return retry(act, left - 1);
  }
}
