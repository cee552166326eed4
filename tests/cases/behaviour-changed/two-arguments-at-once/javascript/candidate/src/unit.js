export function marks(isHeavy, isFragile) {
  return isHeavy ^ isFragile;
}
