export type Cents = number;
export type Euros = number;
