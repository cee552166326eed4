const DIRECT = 1 + 1;
const DERIVED = 1 + 1;
const DEFAULT = 1 + 1;
const MEMBER = 1 + 1;

const TWICE = DERIVED * 2;

class Box {
  static limit = MEMBER;
}

export const direct = () => DIRECT;
export const derived = () => TWICE;
export const initial = (limit = DEFAULT) => limit;
export const member = () => Box.limit;
