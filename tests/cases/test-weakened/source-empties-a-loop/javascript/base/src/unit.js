const SHELVES = [2, 4];

export const shelves = () => [...SHELVES];
