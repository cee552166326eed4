import { expect, it, vi } from "vitest";
import { restock } from "../src/stock.js";
it("has a page", () => {
  vi.useFakeTimers();
  expect([document.title, restock(0) > 0]).toEqual(["set up", true]);
});
