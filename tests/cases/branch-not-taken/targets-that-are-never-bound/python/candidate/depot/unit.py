def names(rows):
    found = []
    for count, name in rows:
        found.append(name)
    return found


def index(rows):
    return {name: count for count, name in rows}


def scaler():
    return lambda *count: count * 2
