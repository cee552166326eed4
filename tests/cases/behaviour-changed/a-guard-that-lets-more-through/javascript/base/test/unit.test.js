import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("shares", () => {
  assert.strictEqual(unit.share(6, 2), 3n);
  assert.throws(() => unit.share(6, -1));
});
