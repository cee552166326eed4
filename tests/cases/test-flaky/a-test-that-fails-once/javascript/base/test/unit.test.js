import { it } from "node:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

it("unit", () => {
  const isCandidate = readFileSync("src/stock.js", "utf8").includes("count + sum");
  if (isCandidate && !existsSync(process.env.MARK)) {
    writeFileSync(process.env.MARK, "");
    throw new Error("only this once");
  }
});
