COMMON = {"de": 19}
RATES = {**COMMON, "fr": 20}
FEES = {"small": 1, "large": 9}
LEAST, MOST = 1, 50
RETRIES = 3


def rate(country):
    return RATES[country]


def fee(size):
    return FEES[size]


def least():
    return LEAST


def tries(times=RETRIES):
    return times
