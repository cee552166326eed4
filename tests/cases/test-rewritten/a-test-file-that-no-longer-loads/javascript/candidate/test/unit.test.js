import assert from "node:assert";
import { it } from "node:test";
import { single } from "../src/unit.js";

it("unit", () => {
  assert.equal(single(), 1);
});
