import assert from "node:assert/strict";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.ok(unit.ships({ total: 1, amount: 1, paid: true }));
  assert.ok(!unit.ships({ total: 0, amount: 0, paid: true }));
  assert.equal(unit.fee(150, true), 0);
  assert.equal(unit.fee(50, true), 5);
});
