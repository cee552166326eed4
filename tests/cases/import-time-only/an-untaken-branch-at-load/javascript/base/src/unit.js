function label(kind) {
  return kind;
}

export const LABELS = ["box", "crate"].map(label);
