import type { LOW } from "./stock.js";

export type Kind = typeof LOW;
