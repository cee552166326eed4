export const twice = (count) => count * 2;
