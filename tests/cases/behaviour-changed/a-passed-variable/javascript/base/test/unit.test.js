import assert from "node:assert";
import { it } from "node:test";
import { header } from "../src/unit.js";

it("works", () => {
  assert.ok(header());
});
