const SHELVES = [6];

export const shelves = () => [...SHELVES];
