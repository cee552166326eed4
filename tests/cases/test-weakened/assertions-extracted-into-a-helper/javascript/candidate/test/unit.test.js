import assert from "node:assert";
import { it } from "node:test";
import { take, total } from "../src/stock.js";

function roundTrip(n) {
  assert.equal(total([n]), n);
  assert.equal(take(n, n), 0);
}

it("extracted", () => {
  roundTrip(2);
});
