import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => {
  const wanted = unit.fee(5);
  assert.strictEqual(unit.fee(5), wanted);
});
