export enum Size {
  Small,
  Large,
}

export const weigh = () => Size.Small;
