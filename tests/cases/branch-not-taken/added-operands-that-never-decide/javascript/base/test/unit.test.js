import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.deepStrictEqual([unit.ships(true, false), unit.ships(false, false)], [true, false]);
  assert.strictEqual(unit.name({ name: "nut" }), "nut");
  assert.deepStrictEqual([unit.urgent(1, true), unit.urgent(9, false)], [false, true]);
});
