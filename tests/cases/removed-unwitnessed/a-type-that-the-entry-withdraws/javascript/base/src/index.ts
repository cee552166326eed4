export * from "./money";
export type Currency = "eur" | "usd";
