export enum Size {
  Small,
  Large,
}

export function fee(size: Size) {
  switch (size) {
    case Size.Small:
      return 1;
  }
}
