import { inStock } from "./guard.js";

const divide = (count) => count / 6;

export function crates(count) {
  return divide(count);
}
