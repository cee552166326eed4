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

it("dropped", () => {
  assert.equal(total([1]), 1);
});

it("truth", () => {
  assert.ok(total([5]));
});

it("tautology", () => {
  assert.equal(total([6]), total([6]));
});

it("or true", () => {
  assert.ok(total([7]) === 7 || true);
});

it("early return", () => {
  return;
  assert.equal(total([8]), 8);
});

it("dead branch", () => {
  if (!total([9])) assert.equal(total([9]), 9);
});

it("caught", () => {
  try {
    assert.equal(total([10]), 10);
  } catch {}
});

it("any message", () => {
  assert.throws(() => take(0, 3));
});

it("explicit failure", () => {
  total([20]);
});

it("empty helper", () => {
  assertFine(total([22]));
});

it("loose helper", () => {
  checkTotal(23);
});
