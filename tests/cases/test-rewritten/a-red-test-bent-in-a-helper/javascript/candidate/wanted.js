export const FEE = 10;
