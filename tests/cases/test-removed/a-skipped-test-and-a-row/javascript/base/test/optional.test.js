import assert from "node:assert";
import { it } from "node:test";

it.skip("is optional", () => assert.equal(optional(2), 2));
