import assert from "node:assert";
import { it } from "node:test";
import { join } from "../src/unit.js";

it("joins", () => {
  assert.strictEqual(join("a", "b"), "a/b");
});
