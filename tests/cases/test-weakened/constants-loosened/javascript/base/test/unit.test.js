import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

const MARGIN = 0.001;
const COUNTS = [1, 2, 3];

it("margin", () => {
  assert.ok(Math.abs(restock(1) - 13) < MARGIN);
});

it("table", () => {
  for (const count of COUNTS) assert.equal(take(count, 1), count - 1);
});
