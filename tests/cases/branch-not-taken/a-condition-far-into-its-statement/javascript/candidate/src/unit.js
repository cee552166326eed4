export function label(count) {
  return [
    count,
    count > 99 ? "full" : "open",
  ];
}
