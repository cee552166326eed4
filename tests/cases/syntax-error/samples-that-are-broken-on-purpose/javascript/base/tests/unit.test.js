import { it } from "node:test";

it("is here", () => {});
