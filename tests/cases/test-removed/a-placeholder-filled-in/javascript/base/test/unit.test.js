import { describe, it } from "node:test";

describe("to do", () => {
  it.skip("takes", () => {});
});
