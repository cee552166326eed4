import assert from "node:assert";
import { it } from "node:test";
import { Bin } from "../src/unit.js";

it("works", () => {
  const bin = new Bin(9);
  bin.add(2);
  assert.ok(bin.room() > 0);
});
