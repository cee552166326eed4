import assert from "node:assert";
import { it } from "node:test";
import { word } from "../src/unit.js";

it("words", () => assert.strictEqual(word(3), "many"));
