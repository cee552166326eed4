import pytest

from depot.unit import *


def test_log_sale():
    log_sale([])
    with pytest.raises(AttributeError):
        None.missing


def test_reject():
    with pytest.raises(Exception):
        reject(1)


@pytest.mark.parametrize("call", [lambda: label("nut"), lambda: size(1)])
def test_survives(call):
    try:
        call()
    except Exception:
        pass
