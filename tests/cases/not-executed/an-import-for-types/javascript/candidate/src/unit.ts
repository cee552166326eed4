import type { LIMITS } from "./stock.js";

export type Kind = typeof LIMITS;
