import { createRequire } from "node:module";
import { expect, it, jest } from "@jest/globals";

jest.doMock("scanner", () => ({ read: () => "A7" }), { virtual: true });
const { shelf } = createRequire(import.meta.url)("../src/unit.cjs");

it("shelf", () => {
  expect(shelf()).toBe("A");
});
