import assert from "node:assert";
import { it } from "node:test";
import { used } from "../src/unit.js";

it("is used", () => assert.strictEqual(used(), 1));
