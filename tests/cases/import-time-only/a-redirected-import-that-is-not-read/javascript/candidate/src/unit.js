import { join } from "node:path/win32";

export const tidy = (path) => join(path);
