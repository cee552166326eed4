export const LOW = 3;
export const LIMITS = { small: 5, large: 50 };

export function total(counts) {
  return counts.reduce((sum, count) => sum + count, 0);
}

export const isLow = (count) => count <= LOW;

export function take(count, wanted) {
  if (wanted > count) throw new Error("not enough");
  return count - Math.min(wanted, LIMITS.small);
}

export function restock(count) {
  const batch = 24;
  return count + batch;
}
