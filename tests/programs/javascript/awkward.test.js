import assert from "node:assert";
import { it } from "node:test";
import { readFileSync } from "node:fs";
import { Till, walk } from "../src/awkward.js";
it("behaves", () => {
  assert.deepEqual([walk([]), walk([1], () => {}), walk([5, 5, 5]), walk([-1])], [-108, 108, 100, 108]);
  const till = new Till();
  assert.deepEqual([till.ring(), till.ring.name, till.done, till.start], [1, "ring", "done", 2]);
  assert.doesNotMatch(readFileSync("src/awkward.js", "utf8"), /verdiff/);
});
