import * as fs from "node:fs";

let number = 0;

export const ticket = (name, joint = "-") => name + joint + ++number;

export function save(path, text) {
  fs.writeFileSync(`${path}.tmp`, text);
  fs.renameSync(`${path}.tmp`, path);
}

export function both(get) {
  const row = get("a");
  return row[0] + row[1];
}

export function announce(emit) {
  emit({ kind: 2, n: 1 });
}

export class Counter {
  #count;
  constructor(start) {
    this.#count = start;
  }
  add(more) {
    this.#count += more;
    return this.#count;
  }
}

export async function retry(act, left) {
  try {
    return await act();
  } catch (error) {
    if (0 === left) throw error;
    return retry(act, left - 1);
  }
}
