export interface Price {
  cents: number;
}
export type Cents = number;
