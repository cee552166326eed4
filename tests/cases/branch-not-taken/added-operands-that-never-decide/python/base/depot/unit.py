def ships(paid, held):
    return paid


def name(item):
    return item["name"]


def urgent(items, rush):
    return [item for item in items if item > 8]
