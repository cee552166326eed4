import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => {
  unit.fee(5);
});
