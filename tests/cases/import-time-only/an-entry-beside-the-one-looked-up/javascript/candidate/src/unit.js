const SIZES = { box: 6, crate: 12 };

export function size(kind) {
  return SIZES[kind];
}
