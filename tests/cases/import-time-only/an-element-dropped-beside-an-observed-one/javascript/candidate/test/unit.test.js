import assert from "node:assert";
import { test } from "node:test";
import { option } from "../src/unit.js";

test("label", () => {
  assert.deepStrictEqual(option("checks").includes("label"), true);
});
