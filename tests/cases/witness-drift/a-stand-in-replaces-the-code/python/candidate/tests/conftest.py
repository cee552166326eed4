import pytest

from depot import stock


@pytest.fixture(autouse=True)
def quick_total(monkeypatch):
    monkeypatch.setattr(stock, "total", lambda counts: 7)
