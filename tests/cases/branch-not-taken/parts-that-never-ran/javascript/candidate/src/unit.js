export function f(x) {
  const a = x || fail();
  const b = () => fail();
  const c = `${x ? x : fail()}`;
  try {
    return x;
  } catch {}
}
