import { join } from "node:path/posix";

export const tidy = (path) => join(path);
