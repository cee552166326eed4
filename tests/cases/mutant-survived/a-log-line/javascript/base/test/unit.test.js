import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  unit.warn({ error() {} }, { error() {} });
});
