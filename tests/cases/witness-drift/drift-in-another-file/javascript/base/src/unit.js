import { note } from "./audit.js";

export function largest(counts) {
  return Math.max(...note(counts));
}
