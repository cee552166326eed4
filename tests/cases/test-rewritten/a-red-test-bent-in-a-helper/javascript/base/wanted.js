export const FEE = 15;
