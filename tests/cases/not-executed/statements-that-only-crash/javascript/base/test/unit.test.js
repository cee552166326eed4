import assert from "node:assert";
import { test } from "node:test";
import * as unit from "../src/unit.js";

test("logs", () => unit.logSale([]));

test("rejects", () => {
  assert.throws(() => unit.reject(1));
});

test("survives", async () => {
  await Promise.allSettled([Promise.resolve("nut").then(unit.label), unit.size(1)]);
});

test("another test expects the class", () => {
  assert.throws(() => null.missing, TypeError);
});
