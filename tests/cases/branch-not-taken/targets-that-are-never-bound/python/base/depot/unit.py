def names(rows):
    found = []
    for name, count in rows:
        found.append(name)
    return found


def index(rows):
    return {name: count for name, count in rows}


def scaler():
    return lambda count: count * 2
