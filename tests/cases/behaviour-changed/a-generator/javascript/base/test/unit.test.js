import assert from "node:assert";
import { it } from "node:test";
import { shelves } from "../src/unit.js";

it("works", () => {
  assert.strictEqual([...shelves(3)].length, 3);
});
