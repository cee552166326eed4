import os from "node:os";
import path from "node:path";
import { LOW } from "./stock.js";

export function f() {
  return [os, path, LOW];
}
