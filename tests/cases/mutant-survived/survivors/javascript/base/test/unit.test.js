import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  assert.deepEqual([9, 10].map(unit.pinned), [false, true]);
  assert.deepEqual([0, 99].map(unit.boundary), [false, true]);
  const book = [];
  unit.record(book, 1);
  assert.deepEqual(book, [1]);
  unit.forget(book, 2);
  unit.logged(1);
  unit.shown({ info() {} });
});
