import assert from "node:assert";
import { describe, it } from "node:test";
import { take } from "../src/stock.js";

describe("take", () => {
  it("does more", () => {
    const left = take(9, 2);
    assert.equal(left, 7);
  });
});
