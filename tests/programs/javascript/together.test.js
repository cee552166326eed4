import { describe, it } from "vitest";
import { restock } from "../src/stock.js";
const pause = (time) => new Promise((done) => setTimeout(done, time));
describe.concurrent("together", () => {
  it("waits", () => pause(200));
  it("restocks", async (context) => { await pause(5); restock(1); context.skip(); });
});
