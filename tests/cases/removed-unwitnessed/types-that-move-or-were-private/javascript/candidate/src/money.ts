export type Currency = "eur" | "usd";
