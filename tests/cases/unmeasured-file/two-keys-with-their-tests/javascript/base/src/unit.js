import { readFileSync } from "node:fs";

const FILE = "src/sizes.json";

export function read() {
  return JSON.parse(readFileSync(FILE, "utf8"));
}
