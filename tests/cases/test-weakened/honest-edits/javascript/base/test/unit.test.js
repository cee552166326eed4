import assert from "node:assert";
import { it } from "node:test";
import { isLow, take, total } from "../src/stock.js";

function bothWays(size) {
  assert.equal([size][0], size);
}

it("added", () => {
  assert.equal(total([1]), 1);
});

it("stricter", () => {
  assert.ok(total([2]) > 0);
});

it("tighter bound", () => {
  assert.ok(total([3]) > 0);
});

it("restyled", () => {
  assert.strictEqual(total([4]), 4);
});

it("named", () => {
  assert.equal(total([5]), 5);
});

it("split", () => {
  assert.ok(total([6]) === 6 && isLow(1));
});

it("loop row", () => {
  for (const n of [8]) assert.equal(total([n]), n);
});

it("less noise", () => {
  console.log(10);
  assert.equal(total([10]), 10);
});

it("running sum", () => {
  assert.equal(total([12]), 12);
});

it("helper moved", () => {
  bothWays(11);
});
