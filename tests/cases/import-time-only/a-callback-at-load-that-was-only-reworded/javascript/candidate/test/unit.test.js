import assert from "node:assert";
import { test } from "node:test";
import { LABELS } from "../src/unit.js";

test("labels", () => {
  assert.deepStrictEqual(LABELS, ["BOX", "CRATE"]);
});
