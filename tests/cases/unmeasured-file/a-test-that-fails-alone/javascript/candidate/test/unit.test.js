import assert from "node:assert";
import { test } from "node:test";
import { read } from "../src/unit.js";

const seen = [];

test("reads", () => {
  seen.push(read().crate);
});

test("what the other read", () => {
  assert.deepStrictEqual(seen, [24]);
});
