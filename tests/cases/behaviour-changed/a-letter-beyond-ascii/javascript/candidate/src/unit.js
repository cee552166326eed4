export function size(text) {
  return Buffer.byteLength(text);
}
