import assert from "node:assert";
import { it } from "node:test";
import { take, total } from "../src/stock.js";

it("extracted", () => {
  assert.equal(total([2]), 2);
  assert.equal(take(2, 2), 0);
});
