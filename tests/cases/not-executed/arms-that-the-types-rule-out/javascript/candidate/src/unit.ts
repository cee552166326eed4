export enum Size {
  Small,
  Large,
}

export function byCase(size: "small") {
  switch (size) {
    case "small":
      return 1;
    default: {
      const rest: never = size;
      return rest;
    }
  }
}

export function byTest(size: "small") {
  if (size === "small") return 1;
  return assertNever(size);
}

export function byMember(size: Size) {
  switch (size) {
    case Size.Small:
    case Size.Large:
      return 1;
    default:
      throw new Error("no such size");
  }
}

export function assertNever(value: never): never {
  throw new Error(value);
}
