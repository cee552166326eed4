def note(counts):
    return list(counts)
