import assert from "node:assert";
import { it } from "node:test";
import { price } from "../src/unit.js";

it("works", async () => {
  assert.strictEqual(await price(2), 4);
});
