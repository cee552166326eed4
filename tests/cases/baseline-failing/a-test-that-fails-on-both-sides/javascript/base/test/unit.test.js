import assert from "node:assert";
import { it } from "node:test";

it("is red", () => assert.equal("a".length, 2));
