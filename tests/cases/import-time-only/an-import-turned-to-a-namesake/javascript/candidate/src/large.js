export const SIZE = 9;
export const LARGE = 1;
