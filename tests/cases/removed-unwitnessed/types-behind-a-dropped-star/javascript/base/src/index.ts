export type Currency = "eur";
export type * from "./money";
