import assert from "node:assert";
import { it } from "node:test";
import { take } from "../src/stock.js";

it("new name", () => assert.equal(take(9, 2), 7));
