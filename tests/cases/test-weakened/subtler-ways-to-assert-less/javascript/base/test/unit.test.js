import assert from "node:assert";
import { it } from "node:test";
import { take, total } from "../src/stock.js";

function roundTrip(size) {
  assert.equal(total([size]), size);
}

it("kept", () => roundTrip(0));

it("dropped operand", () => {
  assert.ok(total([3]) === 3 && total([4]) === 4);
});

it("bound", () => {
  assert.ok(total([12]) > 11);
});

it("upper bound", () => {
  assert.ok(total([13]) < 14);
});

it("choices", () => {
  assert.ok([16, 17].includes(total([16])));
});

it("length", () => {
  assert.deepEqual([total([17])], [17]);
});

it("loop row", () => {
  for (const n of [18, 19]) assert.equal(total([n]), n);
});

it("alias", () => {
  assert.equal(total([24]), 24);
});

it("own constant", () => {
  assert.equal(total([25]), 25);
});

it("stand-in", () => {
  assert.equal(total([26]), 26);
});

it("helper call", () => {
  roundTrip(21);
});
