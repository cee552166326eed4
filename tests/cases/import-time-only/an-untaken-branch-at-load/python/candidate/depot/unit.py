def label(kind):
    return kind.upper() if kind else "?"


LABELS = [label(kind) for kind in ("box", "crate")]
