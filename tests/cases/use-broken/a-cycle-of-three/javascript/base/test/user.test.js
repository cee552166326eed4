import assert from "node:assert";
import { it } from "node:test";
import user from "../src/user.cjs";

it("size", () => {
  assert.strictEqual(user.size(), 1);
});
