LIMITS = {"small": 6, "large": 50}


def cap(n):
    return min(n, LIMITS["small"])
