export const RESERVE = 10;
