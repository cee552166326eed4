export const LIMITS = { small: 5, large: 60 };

export const cap = (n) => Math.min(n, LIMITS.small);
