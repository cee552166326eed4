def fee(total, is_member):
    if total > 100 and is_member:
        return 0
    return 5


def names(rows):
    found = []
    for row in rows:
        if row["public"]:
            found.append(row["name"])
    return found
