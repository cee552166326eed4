import assert from "node:assert";
import { test } from "node:test";
import { read } from "../src/unit.js";

test("box", () => {
  assert.deepStrictEqual(read().box, "8");
});
