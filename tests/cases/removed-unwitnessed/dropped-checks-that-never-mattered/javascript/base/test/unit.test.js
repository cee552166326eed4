import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.deepStrictEqual([unit.ships(true, false), unit.ships(false, false)], [true, false]);
  assert.strictEqual(unit.first([1]), 1);
  assert.strictEqual(unit.name({ name: "nut" }), "nut");
  assert.deepStrictEqual(unit.send([], "dock"), ["dock"]);
});
