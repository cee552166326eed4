export const LANES = 0;
export const DOCKS = 4;
