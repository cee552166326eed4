const SHELVES = [];

export const shelves = () => [...SHELVES];
