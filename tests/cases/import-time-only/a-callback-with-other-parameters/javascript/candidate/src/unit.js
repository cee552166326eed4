export const later = new Map();
later.set("double", (_, count) => count * 2);
