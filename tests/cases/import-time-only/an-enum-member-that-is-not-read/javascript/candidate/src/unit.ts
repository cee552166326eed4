export enum Size {
  Small,
  Large = 5,
}

export const weigh = () => Size.Small;
