export const VERSION = "1.1";
export const VERSION_LIMIT = 1;
