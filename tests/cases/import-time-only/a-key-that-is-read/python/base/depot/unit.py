LIMITS = {"small": 5, "large": 50}


def cap(n):
    return min(n, LIMITS["small"])
