import path from "node:path";

export const shelf = (name) => path.join("a", name);
