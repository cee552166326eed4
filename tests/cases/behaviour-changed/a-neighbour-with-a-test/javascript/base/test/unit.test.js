import assert from "node:assert";
import { it } from "node:test";
import * as unit from "../src/unit.js";

it("fee", () => assert.deepStrictEqual([unit.fee(5), unit.fee(60), unit.name(1)], [1, 0, "bin"]));
