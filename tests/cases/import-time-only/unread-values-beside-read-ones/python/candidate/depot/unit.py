COMMON = {"de": 19}
RATES = {**COMMON, "fr": 2}
PRICES = {"small": 1, "large": 90}
LEAST, MOST = 1, 99
RETRIES = 0


def rate(country):
    return RATES[country]


def fee(size):
    return PRICES[size]


def least():
    return LEAST


def tries(times=RETRIES):
    return times
