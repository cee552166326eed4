export function f(d) {
  try {
    return d.a;
  } catch {}
}
