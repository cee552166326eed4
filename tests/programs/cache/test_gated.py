import library
import pytest

from depot import stock


@pytest.mark.skipif(not library.IS_READY, reason="the library is not ready")
def test_restock():
    assert stock.restock(1) == 13
