import assert from "node:assert";

export function near(got, wanted) {
  assert.ok(Math.abs(got - wanted) < 9);
}
