export const SIZE = 1;
export const SMALL = 1;
