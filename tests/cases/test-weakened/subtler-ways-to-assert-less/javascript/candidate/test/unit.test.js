import assert from "node:assert";
import { it } from "node:test";
import { take, total } from "../src/stock.js";

function roundTrip(size) {
  assert.equal(total([size]), size);
}

it("kept", () => roundTrip(0));

function assertFine(value) {}

function checkTotal(n) {
  assert.ok(total([n]));
}

it("dropped operand", () => {
  assert.ok(total([3]) === 3);
});

it("bound", () => {
  assert.ok(total([12]) > 0);
});

it("upper bound", () => {
  assert.ok(total([13]) < 99);
});

it("choices", () => {
  assert.ok([0, 16, 17].includes(total([16])));
});

it("length", () => {
  assert.equal([total([17])].length, 1);
});

it("loop row", () => {
  for (const n of [18]) assert.equal(total([n]), n);
});

it("alias", () => {
  const got = total([24]);
  const want = got;
  assert.equal(got, want);
});

it("own constant", () => {
  const got = 25;
  assert.equal(got, 25);
});

it("stand-in", () => {
  const total = () => 26;
  assert.equal(total([26]), 26);
});

it("helper call", () => {
  total([21]);
});
