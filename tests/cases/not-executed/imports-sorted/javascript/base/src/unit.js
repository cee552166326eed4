import path from "node:path";
import os from "node:os";
import { LOW, LIMITS } from "./stock.js";

export function f() {
  return [os, path, LOW];
}
