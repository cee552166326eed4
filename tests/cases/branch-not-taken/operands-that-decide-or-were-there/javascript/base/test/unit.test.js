import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.strictEqual(unit.ships(true, false), true);
  assert.strictEqual(unit.ships(false, false), false);
  assert.strictEqual(typeof unit.ships(true, true), "boolean");
  assert.strictEqual(unit.urgent(6, true), true);
  assert.strictEqual(unit.name({ name: "nut" }), "nut");
  assert.deepStrictEqual(unit.greet("Ann"), ["Ann"]);
  assert.ok(Array.isArray(unit.greet("")));
});
