export enum Size {
  Small,
  Large,
}

export function byCase(size: "small") {
  switch (size) {
    case "small":
      return 1;
  }
}

export function byTest(size: "small") {
  if (size === "small") return 1;
}

export function byMember(size: Size) {
  switch (size) {
    case Size.Small:
    case Size.Large:
      return 1;
  }
}

export function assertNever(value: never): never {
  throw new Error(value);
}
