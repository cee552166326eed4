import { weigh } from "../src/weigh";
declare const test: (name: string, body: () => void) => void;
test("weighs", () => {
  [null, { kind: "box", side: 2 } as const, { kind: "bag" } as const, { kind: "bag", load: { kilos: 1 } } as const].forEach(weigh);
});
