function label(kind) {
  return String(kind).toUpperCase();
}

export const LABELS = ["box", "crate"].map(label);
