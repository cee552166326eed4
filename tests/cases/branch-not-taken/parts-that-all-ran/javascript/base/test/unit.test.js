import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  assert.deepEqual([unit.f(3), unit.f(1), unit.f(0)], [[1], 2, 0]);
});
