export const shelf = (name) => path.join("a", name);
