export const SIZE = 9;
