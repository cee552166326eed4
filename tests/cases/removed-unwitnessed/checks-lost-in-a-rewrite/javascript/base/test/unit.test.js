import assert from "node:assert/strict";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("unit", () => {
  assert.equal(unit.fee(150, true), 0);
  assert.equal(unit.fee(50, true), 5);
  assert.deepEqual(unit.names([{ name: "a", public: true }]), ["a"]);
});
