import { expect, it } from "vitest";
import { size } from "../src/unit.js";

it("has a size", { retry: 1 }, () => {
  expect(size()).toBe(4);
});
