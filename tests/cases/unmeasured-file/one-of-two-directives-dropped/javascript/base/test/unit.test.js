import assert from "node:assert";
import { it } from "node:test";
import { actions } from "../src/unit.js";

it("acts", async () => assert.equal((await Promise.all(actions().map((act) => act()))).length, 2));
