export const ships = (paid, held) => paid;

export const urgent = (count, rush) => rush && count > 5;

export const name = (item) => item && item.name;

export function greet(user) {
  const words = []
  words.push(user)
  return words
}
