import assert from "node:assert";
import { it } from "node:test";
import { later } from "../src/unit.js";

it("has it", () => assert.ok(later.has("double")));
