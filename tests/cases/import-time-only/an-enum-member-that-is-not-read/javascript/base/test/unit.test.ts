import { it } from "vitest";
import * as unit from "../src/unit";

it("unit", () => {
  unit.weigh();
});
