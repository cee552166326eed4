import assert from "node:assert";
import { it } from "node:test";

it("is new", () => assert.equal("a".length, 1));
