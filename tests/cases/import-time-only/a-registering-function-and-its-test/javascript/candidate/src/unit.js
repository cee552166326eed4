const PACKERS = {};

function packer(kind, run) {
  PACKERS[kind] = run;
  return run;
}

packer("crate", (count) => count / 12);

export function pack(kind, count) {
  return PACKERS[kind](count);
}
