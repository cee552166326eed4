export const KINDS = [];

function register(kind) {
  KINDS.push(kind);
}

register("box");
register("bag");
