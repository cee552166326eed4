import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

it("restocks", () => {
  const wanted = restock(0) + 1;
  assert.equal(restock(1), wanted);
});
