import assert from "node:assert";
import { it } from "node:test";
import { refund } from "../src/unit.js";

it("works", () => {
  assert.strictEqual(refund(100, 5), 100);
  assert.strictEqual(refund(100, 60), 0);
});
