export function* shelves(count) {
  for (let number = 0; number < count; number++) yield number * 2;
}
