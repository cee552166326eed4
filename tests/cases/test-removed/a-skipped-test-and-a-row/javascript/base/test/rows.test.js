import assert from "node:assert";
import { it } from "node:test";

for (const n of [1, 2]) {
  it(`row ${n}`, () => assert.ok(n));
}
