import assert from "node:assert";
import { before, describe, it } from "node:test";
import { restock } from "../src/stock.js";
import { B } from "../src/unit.js";

it("sizes", () => assert.equal(new B().size(), 1));

describe("shelf", () => {
  let full;
  before(() => {
    full = restock(0);
  });
  it("is first", () => assert.ok(full));
  it("is second", () => assert.equal(full, 12));
});
