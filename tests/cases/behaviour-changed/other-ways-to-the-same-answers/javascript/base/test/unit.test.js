import assert from "node:assert";
import { it, mock } from "node:test";
import * as unit from "../src/unit.js";

it("works", async () => {
  assert.strictEqual(unit.ticket("a"), "a-1");
  unit.save("saved.txt", "hi");
  assert.strictEqual(unit.both(mock.fn(() => [1, 2])), 3);
  const seen = [];
  unit.announce((event) => seen.push(event));
  const counter = new unit.Counter(0);
  assert.deepStrictEqual([counter.add(2), counter.add(3)], [2, 5]);
  await assert.rejects(unit.retry(() => JSON.parse("no"), 1));
});
