function label(kind) {
  return kind.toUpperCase();
}

export const LABELS = ["box", "crate"].map(label);
