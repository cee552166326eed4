import assert from "node:assert/strict";
import { test } from "node:test";
import { marks } from "../src/unit.js";

test("marks", () => assert.equal(marks(false, false), 0));
