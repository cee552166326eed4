import assert from "node:assert";
import { it } from "node:test";

it("is online", () => assert.equal(online(3), 3));
