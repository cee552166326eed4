export const ships = (paid, held) => paid && !held;

export const urgent = (count, rush) => count > 5 && rush;

export const name = (item) => item?.name;

export function greet(user) {
  const words = []
  user && words.push(user)
  return words
}
