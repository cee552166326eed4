const SHADOWED = 1 + 1;
const SKIPPED = 1 + 1;
const DERIVED = 1 + 1;

const TWICE = DERIVED * 2;

export const shadowed = (SHADOWED = 1) => SHADOWED;
export const skipped = (x = 1) => x || SKIPPED;
