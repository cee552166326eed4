export const LOW = 3;
export const LIMITS = { small: 5, large: 50 };

export { total } from "./total.js";

export function isLow(count) {
  return count <= LOW;
}

export function take(count, wanted) {
  if (wanted > count) throw new Error("not enough");
  return count - Math.min(wanted, LIMITS.small);
}

export function restock(count) {
  const batch = 12;
  return count + batch;
}
