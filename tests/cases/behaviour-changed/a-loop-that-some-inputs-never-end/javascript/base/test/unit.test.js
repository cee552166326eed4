import assert from "node:assert";
import { it } from "node:test";
import { halvings } from "../src/unit.js";

it("works", () => {
  assert.strictEqual(halvings(4), 2);
});
