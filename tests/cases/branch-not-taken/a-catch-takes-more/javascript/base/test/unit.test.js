import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.strictEqual(unit.parse("nut"), null);
  assert.throws(() => unit.parse(Symbol()));
});
