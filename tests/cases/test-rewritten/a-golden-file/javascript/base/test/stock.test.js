import { readFileSync } from "node:fs";
import assert from "node:assert";
import { it } from "node:test";
import { total } from "../src/stock.js";

it("is golden", () => assert.equal(total([1, 2]), Number(readFileSync("test/total.txt", "utf8"))));
