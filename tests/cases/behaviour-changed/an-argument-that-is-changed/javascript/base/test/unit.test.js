import assert from "node:assert";
import { it } from "node:test";
import { smallest } from "../src/unit.js";

it("works", () => {
  assert.strictEqual(smallest([3, 1]), 1);
});
