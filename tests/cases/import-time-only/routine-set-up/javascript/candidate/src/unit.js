export const SIZE = 6;

console.debug("loaded");
