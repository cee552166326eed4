export const LIMITS = { small: 6, large: 50 };

export const cap = (n) => Math.min(n, LIMITS.small);
