import assert from "node:assert";
import { it } from "node:test";
import { isLow, take, total } from "../src/stock.js";
import { bothWays } from "./shared.js";

it("added", () => {
  assert.equal(total([1]), 1);
  assert.equal(total([]), 0);
});

it("stricter", () => {
  assert.equal(total([2]), 2);
});

it("tighter bound", () => {
  assert.ok(total([3]) > 2);
});

it("restyled", () => {
  assert.ok(4 === total([4]), "four");
});

it("named", () => {
  const found = total([5]);
  assert.equal(found, 5);
});

it("split", () => {
  assert.ok(total([6]) === 6);
  assert.ok(isLow(1));
});

it("loop row", () => {
  for (const n of [8, 9]) assert.equal(total([n]), n);
});

it("less noise", () => {
  assert.equal(total([10]), 10);
});

it("running sum", () => {
  let found = 0;
  found += total([12]);
  assert.equal(found, 12);
});

it("helper moved", () => {
  bothWays(11);
});
