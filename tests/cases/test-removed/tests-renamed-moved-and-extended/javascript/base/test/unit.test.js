import assert from "node:assert";
import { describe, it } from "node:test";
import { isLow, take, total } from "../src/stock.js";

describe("old group", () => {
  it("is low", () => assert.equal(isLow(1), true));
});

it("old title", () => assert.equal(total([1, 2, 3]), 6));

it("old name", () => assert.equal(take(9, 2), 7));

for (const n of [1, 2]) {
  it(`row ${n}`, () => assert.equal(total([n]), n));
}
