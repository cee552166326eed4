export function f(text) {
  if (text.includes("!")) {
    text = text.replace("!", ".");
  }
  text += " ";
  return text;
}
