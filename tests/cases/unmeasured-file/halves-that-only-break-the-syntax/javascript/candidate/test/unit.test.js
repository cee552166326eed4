import assert from "node:assert";
import { test } from "node:test";
import { read } from "../src/unit.js";

test("greeting", () => {
  assert.deepStrictEqual(read(), "hello\n");
});
