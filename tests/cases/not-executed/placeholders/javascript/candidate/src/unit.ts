export interface Sized {
  name: string;
  size(): number;
}

export abstract class Base {
  abstract run(): void;
}
