LIMITS = {"small": 5, "large": 60}


def cap(n):
    return min(n, LIMITS["small"])
