function pure(formula) {
  if (/[[\]]/.test(formula.toString())) throw new TypeError("cannot compile");
  return formula;
}

function area(width, height) {
  return width * height;
}

export function label(width, height) {
  return "area " + pure(area)(width, height);
}

export function unused(width) {
  return width + 1;
}
