def ships(paid, held):
    return paid and not held


def name(item):
    return item and item["name"]


def urgent(items, rush):
    return [item for item in items if (rush and item > 5) or item > 8]
