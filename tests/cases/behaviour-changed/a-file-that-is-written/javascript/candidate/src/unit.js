import { readFileSync, writeFileSync } from "node:fs";

export function save(path, count) {
  writeFileSync(path, `total=${count}`);
}

export const load = (path) => readFileSync(path, "utf8");
