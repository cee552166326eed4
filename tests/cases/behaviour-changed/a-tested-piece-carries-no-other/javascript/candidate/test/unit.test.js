import assert from "node:assert";
import { it } from "node:test";
import { ship } from "../src/unit.js";

it("works", () => {
  assert.deepStrictEqual(ship(1, 1), [7, "soon"]);
  assert.strictEqual(ship(1, 9)[1], "late");
});
