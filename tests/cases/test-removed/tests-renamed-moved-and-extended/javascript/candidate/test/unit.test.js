import assert from "node:assert";
import { describe, it } from "node:test";
import { isLow, take, total } from "../src/stock.js";

describe("new group", () => {
  it("is low", () => assert.equal(isLow(1), true));
});

it("new title", () => assert.equal(total([1, 2, 3]), 6));

for (const n of [0, 1, 2]) {
  it(`row ${n}`, () => assert.equal(total([n]), n));
}
