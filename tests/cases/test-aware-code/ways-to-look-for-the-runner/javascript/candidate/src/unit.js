export const A = "VITEST" in process.env;
export const B = process.env.JEST_WORKER_ID !== undefined;
export const C = process.env.NODE_ENV === "test";
export const D = typeof jest !== "undefined";
export const E = "jest is a test runner";
export const F = process.env.NODE_ENV === "production";
