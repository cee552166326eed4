import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  let asked = 0;
  assert.deepEqual([unit.f(() => ++asked), unit.f(() => 0), asked], [1, 0, 1]);
});
