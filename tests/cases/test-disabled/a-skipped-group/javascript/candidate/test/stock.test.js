import assert from "node:assert";
import { describe, it } from "node:test";
import { isLow, take, total } from "../src/stock.js";

describe.skip("stock", () => {
  it("totals", () => {
    assert.strictEqual(total([1, 2, 4]), 7);
  });

  it("is low", () => {
    assert.strictEqual(isLow(3), true);
    assert.strictEqual(isLow(4), false);
  });
});

it("takes", () => {
  assert.strictEqual(take(5, 2), 3);
});
