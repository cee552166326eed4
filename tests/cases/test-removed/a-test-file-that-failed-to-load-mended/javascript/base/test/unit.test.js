import { readFileSync } from "node:fs";
import assert from "node:assert";
import { it } from "node:test";
import { take } from "../src/stock.js";

const SHELF = Number(readFileSync("shelf.txt", "utf8"));

it("shelves", () => assert.equal(take(SHELF, 4), 5));
