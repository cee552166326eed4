from pathlib import Path

from depot import stock


def test_golden():
    assert str(stock.total([1, 2])) == Path("tests/total.txt").read_text().strip()
