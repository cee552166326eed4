import assert from "node:assert";
import { it } from "node:test";
import { shelves } from "../src/unit.js";

const fetched = () => shelves();

it("even", () => {
  fetched().forEach((shelf) => assert.equal(shelf % 2, 0));
});
