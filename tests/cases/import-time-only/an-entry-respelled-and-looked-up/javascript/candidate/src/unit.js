const SIZES = { box: 2 * 3, crate: 24 };

export function size(kind) {
  return SIZES[kind];
}
