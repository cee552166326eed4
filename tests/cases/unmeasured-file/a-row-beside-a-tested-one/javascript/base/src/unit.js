import { readFileSync } from "node:fs";

const FILE = "src/sizes.csv";

export function read() {
  const rows = readFileSync(FILE, "utf8").trim().split("\n");
  return Object.fromEntries(rows.map((row) => row.split(",")));
}
