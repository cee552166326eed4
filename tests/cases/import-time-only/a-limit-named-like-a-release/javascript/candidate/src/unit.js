export const VERSION = "1.0";
export const VERSION_LIMIT = 2;
