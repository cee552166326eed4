import assert from "node:assert";
import { test } from "node:test";
import { option } from "../src/unit.js";

test("docks", () => {
  assert.deepStrictEqual(option("docks"), 4);
});
