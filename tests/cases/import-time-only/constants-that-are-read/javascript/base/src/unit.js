const DIRECT = 2;
const DERIVED = 2;
const DEFAULT = 2;
const MEMBER = 2;

const TWICE = DERIVED * 2;

class Box {
  static limit = MEMBER;
}

export const direct = () => DIRECT;
export const derived = () => TWICE;
export const initial = (limit = DEFAULT) => limit;
export const member = () => Box.limit;
