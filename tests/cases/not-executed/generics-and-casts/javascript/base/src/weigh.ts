export enum Size { Small, Large }
type Box = { kind: "box"; side: number } | { kind: "bag"; load?: { kilos: number } };

export function weigh(item: Box | null): number {
  return item ? Size.Small : 0;
}

export function unused(count: number): number {
  return count;
}
