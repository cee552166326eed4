import assert from "node:assert";
import { test } from "node:test";
import { pack } from "../src/unit.js";

test("crates", () => {
  assert.deepStrictEqual(pack("crate", 24), 2);
});
