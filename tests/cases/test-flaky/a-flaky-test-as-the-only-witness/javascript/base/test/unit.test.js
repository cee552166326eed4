import { it } from "node:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { restock } from "../src/stock.js";

it("unit", () => {
  restock(0);
  const isCandidate = readFileSync("src/stock.js", "utf8").includes("24");
  if (isCandidate && !existsSync(process.env.MARK)) {
    writeFileSync(process.env.MARK, "");
    throw new Error("only this once");
  }
});
