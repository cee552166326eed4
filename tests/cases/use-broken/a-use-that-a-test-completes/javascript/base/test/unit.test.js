import assert from "node:assert";
import path from "node:path";
import { it } from "node:test";
import { shelf } from "../src/unit.js";

it("shelf", () => {
  Object.assign(globalThis, { path });
  assert.strictEqual(shelf("b"), "a/b");
});
