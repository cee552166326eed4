def label(kind):
    return str(kind).upper()


LABELS = [label(kind) for kind in ("box", "crate")]
