import assert from "node:assert";
import { it } from "node:test";
import { save } from "../src/unit.js";

it("saves", async () => assert.equal(await save(), 1));
