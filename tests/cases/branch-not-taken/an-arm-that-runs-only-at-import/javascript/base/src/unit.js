export function word(count) {
  return count < 2 ? "few" : "many";
}

word(1);
