import assert from "node:assert";
import { afterEach, it } from "node:test";
import { total } from "../src/stock.js";

afterEach(() => assert.equal(total([2]), 2));

it("totals", () => assert.equal(total([0]), 0));
