import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => {
  assert.strictEqual(new unit.Till()._charge(5), 10);
});
