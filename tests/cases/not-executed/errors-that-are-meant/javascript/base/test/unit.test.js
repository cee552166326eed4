import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("parses", () => assert.throws(() => unit.parse("nut")));

test("refuses", () => assert.throws(() => unit.refuse(1)));

test("first", () => {
  assert.throws(() => unit.first(null), TypeError);
});

test("last", () => {
  assert.throws(() => unit.last(null), /Cannot read/);
});

test("names", () => {
  assert.deepStrictEqual([unit.nameOf(Array), unit.nameOf(null)], ["Array", null]);
});
