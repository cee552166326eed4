import assert from "node:assert";

export function bothWays(size) {
  assert.equal([size][0], size);
}
