import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", { skip: process.platform !== "win32" }, () => {
  assert.strictEqual(unit.fee(5), 10);
});
