import { execFileSync } from "node:child_process";
import { before, describe, it } from "node:test";
import { take } from "../src/stock.js";

describe("shelf", () => {
  before(() => {
    try {
      take(1, 2);
    } catch {}
  });

  it("restocks", () => {
    execFileSync(process.execPath, ["src/cli.js"]);
  });
});
