import assert from "node:assert";
import { it } from "node:test";
import { limiter } from "../src/unit.js";

it("works", () => {
  assert.ok(limiter(2)(1));
});
