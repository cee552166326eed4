import assert from "node:assert";
import { it } from "node:test";
import { restock } from "../src/stock.js";

it("restocks", () => assert.equal(restock(1), 25));
