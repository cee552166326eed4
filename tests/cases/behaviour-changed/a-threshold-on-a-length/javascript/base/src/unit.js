const width = () => "-".repeat(4 * 4).length;

export function fits(text) {
  return text.length < width();
}
