import { it } from "node:test";
import * as unit from "../src/unit.js";

it("unit", () => {
  for (const label of Object.values(unit)) {
    label("a");
    label("z");
  }
});
