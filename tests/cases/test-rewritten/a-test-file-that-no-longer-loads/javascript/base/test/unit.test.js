import assert from "node:assert";
import { it } from "node:test";
import { one } from "../src/unit.js";

it("unit", () => {
  assert.equal(one(), 1);
});
