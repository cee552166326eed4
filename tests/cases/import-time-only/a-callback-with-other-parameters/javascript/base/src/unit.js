export const later = new Map();
later.set("double", (count) => count * 2);
