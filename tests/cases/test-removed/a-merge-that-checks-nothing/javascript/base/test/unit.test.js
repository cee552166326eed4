import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

it("few", () => {
  assert.equal(restock(1), 13);
});

it("many", () => {
  assert.equal(restock(50), 62);
});

it("more", () => {
  assert.equal(restock(70), 82);
});
