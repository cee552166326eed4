def label(kind):
    return kind


LABELS = [label(kind) for kind in ("box", "crate")]
