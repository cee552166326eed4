export const LANES = 2;
