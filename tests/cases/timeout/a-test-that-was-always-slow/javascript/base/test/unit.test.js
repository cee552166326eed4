import assert from "node:assert";
import { it } from "node:test";
import { count } from "../src/unit.js";

it("works", { timeout: 2500 }, async () => {
  assert.strictEqual(await count(), 2);
});
