import assert from "node:assert";
import { it } from "node:test";

for (const n of [1, 2, 3]) {
  it(`row ${n}`, { skip: n === 2 }, () => assert.ok(n));
}
