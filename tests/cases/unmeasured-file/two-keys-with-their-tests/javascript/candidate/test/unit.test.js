import assert from "node:assert";
import { test } from "node:test";
import { read } from "../src/unit.js";

test("crate", () => {
  assert.deepStrictEqual(read().crate, 24);
});

test("pallet", () => {
  assert.deepStrictEqual(read().pallet, 480);
});
