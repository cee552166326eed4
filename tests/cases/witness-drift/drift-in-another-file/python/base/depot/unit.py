from depot import audit


def total(counts):
    return sum(audit.note(counts))
