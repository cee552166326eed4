import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => {
  assert.strictEqual(unit.fee(5), 5);
  process.env.DEPOT_TEST_RUN = "1";
  assert.strictEqual(unit.fee(5), 0);
});
