export type { Currency } from "./money";
