import assert from "node:assert";
import { it } from "node:test";
import { take, total } from "../src/stock.js";

function roundTrip(size) {
  assert.equal(total([size]), size);
}

it("kept", () => roundTrip(0));

it("dropped", () => {
  assert.equal(total([1]), 1);
  assert.equal(total([2]), 2);
});

it("truth", () => {
  assert.equal(total([5]), 5);
});

it("tautology", () => {
  assert.equal(total([6]), 6);
});

it("or true", () => {
  assert.ok(total([7]) === 7);
});

it("early return", () => {
  assert.equal(total([8]), 8);
});

it("dead branch", () => {
  assert.equal(total([9]), 9);
});

it("caught", () => {
  assert.equal(total([10]), 10);
});

it("any message", () => {
  assert.throws(() => take(0, 3), /enough/);
});

it("explicit failure", () => {
  if (total([20]) !== 20) assert.fail("wrong");
});

it("empty helper", () => {
  assert.equal(total([22]), 22);
});

it("loose helper", () => {
  assert.equal(total([23]), 23);
});
