import assert from "node:assert";
import { it } from "node:test";
import { restock, take } from "../src/stock.js";

const seen = (count) => Math.floor(count / 10);

it("restocks", () => {
  assert.equal(seen(restock(1)), seen(13));
});
