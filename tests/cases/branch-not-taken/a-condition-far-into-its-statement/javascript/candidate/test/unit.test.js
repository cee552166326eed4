import assert from "node:assert";
import { it } from "node:test";
import { label } from "../src/unit.js";

it("labels", () => assert.deepEqual(label(1), [1, "open"]));
