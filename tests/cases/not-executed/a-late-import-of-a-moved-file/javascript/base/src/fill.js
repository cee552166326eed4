export const fill = async () => (await import("./unit.js")).twice(1);
