import assert from "node:assert";
import { it } from "node:test";
import { SPARE } from "../src/index.js";

for (const n of [SPARE]) {
  it("spares", () => assert.equal(n, 10));
}
