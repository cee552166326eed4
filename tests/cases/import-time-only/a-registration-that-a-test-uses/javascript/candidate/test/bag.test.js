import assert from "node:assert";
import test from "node:test";
import { KINDS } from "../src/unit.js";

test("bag", () => {
  assert.equal(KINDS[0], "bag");
});
