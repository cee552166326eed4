export function word(count) {
  return count < 2 ? "some" : "many";
}

word(1);
