import assert from "node:assert/strict";
import { test } from "node:test";
import { Bin } from "../src/unit.js";

test("holds", () => assert.ok(new Bin(5).holds(5)));
