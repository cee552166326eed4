import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.deepStrictEqual([unit.copy([]), unit.copy([2])], [[], [2]]);
  assert.ok(unit.isLarge(10) && !unit.isLarge(0));
  assert.strictEqual(unit.name({ name: "nut" }), "nut");
});
