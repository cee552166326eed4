import assert from "node:assert";
import { it } from "node:test";
import { crates } from "../src/unit.js";

it("crates", () => {
  assert.equal(crates(12), 2);
});
