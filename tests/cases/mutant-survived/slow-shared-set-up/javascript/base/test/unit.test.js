import assert from "node:assert";
import { before, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { same } from "../src/unit.js";

before(() => setTimeout(2200));

it("is the same", () => assert.deepEqual(same([1]), [1]));
