const SIZES = { box: 6, crate: 24 };

export function size(kind) {
  return SIZES[kind];
}
