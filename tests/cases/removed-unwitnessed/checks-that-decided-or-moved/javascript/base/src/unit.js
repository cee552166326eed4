export const copy = (items) => items.length ? [...items] : Array.of();

export const isLarge = (count) => count && count > 9;

export const name = (item) => item?.name;
