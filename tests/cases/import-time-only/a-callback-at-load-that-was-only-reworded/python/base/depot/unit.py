def label(kind):
    return kind.upper()


LABELS = [label(kind) for kind in ("box", "crate")]
