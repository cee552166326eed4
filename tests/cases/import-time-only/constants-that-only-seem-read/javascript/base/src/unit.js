const SHADOWED = 2;
const SKIPPED = 2;
const DERIVED = 2;

const TWICE = DERIVED * 2;

export const shadowed = (SHADOWED = 1) => SHADOWED;
export const skipped = (x = 1) => x || SKIPPED;
