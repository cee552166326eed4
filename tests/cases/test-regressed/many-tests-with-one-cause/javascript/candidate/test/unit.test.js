import { it } from "node:test";

for (let n = 0; n < 16; n++) {
  it(`row ${n}`, () => {
    throw new RangeError(n);
  });
}
