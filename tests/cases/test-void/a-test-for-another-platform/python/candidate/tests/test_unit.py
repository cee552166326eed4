import sys

import pytest

from depot import unit


@pytest.mark.skipif(sys.platform != "win32", reason="Windows")
def test_fee():
    assert unit.fee(5) == 10
