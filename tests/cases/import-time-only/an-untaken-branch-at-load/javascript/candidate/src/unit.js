function label(kind) {
  return kind ? kind.toUpperCase() : "?";
}

export const LABELS = ["box", "crate"].map(label);
