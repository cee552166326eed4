import assert from "node:assert/strict";
import { test } from "node:test";
import { fits } from "../src/unit.js";

test("fits", () => assert.ok(fits([1, 2])));
