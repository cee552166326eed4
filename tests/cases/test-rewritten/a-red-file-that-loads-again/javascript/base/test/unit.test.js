import assert from "node:assert";
import { it } from "node:test";
import { price } from "../src/unit.js";

it("fee", () => {
  assert.strictEqual(price(5), 15);
});
