const PACKERS = {};

function packer(kind, run) {
  PACKERS[kind] = run;
  run.isPublic = true;
  return run;
}

packer("crate", (count) => count / 12);

export function pack(kind, count) {
  return PACKERS[kind](count);
}
