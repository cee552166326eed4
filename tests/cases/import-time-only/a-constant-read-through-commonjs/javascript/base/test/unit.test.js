import assert from "node:assert";
import { it } from "node:test";
import fee from "../src/index.js";

it("unit", () => {
  assert.ok(fee.of(1) > 0);
});
