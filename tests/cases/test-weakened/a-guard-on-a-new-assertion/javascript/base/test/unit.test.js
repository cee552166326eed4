import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

it("returns", () => {
  const left = take(5, 1);
  assert.equal(left, 4);
});

it("marked", () => {
  assert.equal(take(5, 2), 3);
});

it("catches", () => {
  let left;
  left = take(5, 3);
  assert.equal(left, 2);
});
