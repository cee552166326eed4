import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  assert.equal(typeof unit, "object");
});
