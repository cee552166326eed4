import assert from "node:assert";
import { it } from "node:test";
import { big } from "../src/unit.js";

let state;

it("a", () => {
  state = { ready: true };
});

it("b", () => {
  assert.ok(state);
  big(1);
});

it("c", () => {
  state.ready, big(1);
});

it("d", () => assert.deepEqual([0, 99].map(big), [false, true]));
