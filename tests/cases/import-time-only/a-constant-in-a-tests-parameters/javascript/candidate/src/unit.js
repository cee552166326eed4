export const RESERVE = 2 * 5;
