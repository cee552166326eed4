def fee(total, is_member):
    return 0 if total > 100 else 5


def names(rows):
    return [row["name"] for row in rows]
