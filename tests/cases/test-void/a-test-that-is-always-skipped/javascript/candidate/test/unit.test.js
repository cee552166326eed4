import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it.skip("fee", () => {
  assert.strictEqual(unit.fee(5), 15);
});
