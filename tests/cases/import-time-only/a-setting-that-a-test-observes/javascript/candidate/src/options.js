export const LANES = 2;
export const DOCKS = 4;
