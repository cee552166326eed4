export const copy = (items) => [...items];

export const isLarge = (count) => count > 9;

export const name = (item) => item && item.name;
