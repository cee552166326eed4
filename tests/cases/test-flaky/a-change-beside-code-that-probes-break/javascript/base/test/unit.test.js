import assert from "node:assert";
import { it } from "node:test";
import { label } from "../src/unit.js";

it("labels", () => {
  assert.strictEqual(label(2, 3), "area 6");
});
