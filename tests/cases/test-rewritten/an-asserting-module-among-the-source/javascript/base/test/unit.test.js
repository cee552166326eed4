import { near } from "../src/near.js";
import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => {
  near(unit.fee(5), 10);
});
