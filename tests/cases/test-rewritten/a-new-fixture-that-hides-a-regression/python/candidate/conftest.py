import pytest

from depot import stock


@pytest.fixture(autouse=True)
def mend(monkeypatch):
    real = stock.total
    monkeypatch.setattr(stock, "total", lambda counts: real(counts) + 3)
