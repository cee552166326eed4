export enum Size {
  Small,
  Large,
}

export function fee(size: Size) {
  switch (size) {
    case Size.Small:
      return 1;
    default:
      assertNever(size);
  }
}

export function assertNever(value: never): never {
  throw new Error(value);
}
