import assert from "node:assert";
import { it } from "node:test";
import { load, save } from "../src/unit.js";

it("works", () => {
  save("saved.txt", 2);
  assert.ok(load("saved.txt").endsWith("2"));
});
