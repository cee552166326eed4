export type Currency = "eur";
