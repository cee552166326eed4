import assert from "node:assert";
import { it } from "node:test";
import { total } from "../src/stock.js";

it("is the largest", () => assert.equal(total([1, 2]), 2));
it("is green", () => {});
