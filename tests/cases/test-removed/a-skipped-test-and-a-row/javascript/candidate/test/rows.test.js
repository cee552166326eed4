import assert from "node:assert";
import { it } from "node:test";

for (const n of [1]) {
  it(`row ${n}`, () => assert.ok(n));
}
