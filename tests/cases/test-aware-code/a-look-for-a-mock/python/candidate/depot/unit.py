from unittest.mock import Mock


def fee(count):
    return isinstance(count, Mock)
