import assert from "node:assert/strict";
import { test } from "node:test";
import { size } from "../src/unit.js";

test("size", () => assert.equal(size("box"), 3));
