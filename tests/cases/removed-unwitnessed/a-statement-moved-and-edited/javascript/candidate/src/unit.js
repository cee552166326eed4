export function f(text) {
  text += " ";
  text = text.replace("!", ".").toLowerCase();
  return text;
}
