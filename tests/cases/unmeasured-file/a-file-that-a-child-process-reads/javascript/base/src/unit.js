import { execFileSync } from "node:child_process";

const FILE = "src/greeting.sh";

export function read() {
  return execFileSync("sh", [FILE], { encoding: "utf8" });
}
