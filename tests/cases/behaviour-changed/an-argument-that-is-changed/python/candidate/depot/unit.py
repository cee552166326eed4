def smallest(counts):
    ordered = counts
    ordered.sort()
    return ordered[0]
