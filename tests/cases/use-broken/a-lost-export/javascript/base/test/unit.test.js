import assert from "node:assert";
import { it } from "node:test";
import unit from "../src/unit.cjs";

it("forty", () => {
  assert.strictEqual(Object.values(unit)[0](80), 2);
});
