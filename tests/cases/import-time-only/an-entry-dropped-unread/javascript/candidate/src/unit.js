const SIZES = { box: 6 };

export function size(kind) {
  return SIZES[kind];
}
