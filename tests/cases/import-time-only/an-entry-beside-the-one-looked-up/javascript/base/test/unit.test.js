import assert from "node:assert";
import test from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.equal(unit.size("box"), 6);
});
