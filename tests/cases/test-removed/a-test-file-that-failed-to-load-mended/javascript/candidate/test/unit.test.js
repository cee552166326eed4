import assert from "node:assert";
import { it } from "node:test";
import { take } from "../src/stock.js";

const SHELF = 9;

it("shelves", () => assert.equal(take(SHELF, 4), 5));
