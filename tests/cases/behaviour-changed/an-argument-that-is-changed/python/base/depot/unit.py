def smallest(counts):
    ordered = sorted(counts)
    return ordered[0]
