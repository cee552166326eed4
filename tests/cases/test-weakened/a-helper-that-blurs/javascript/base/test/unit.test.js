import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

const seen = (count) => count;

it("restocks", () => {
  assert.equal(seen(restock(1)), seen(13));
});
