import os
from pathlib import Path

from depot.stock import restock


def test_unit():
    restock(0)
    mark = Path(os.environ["MARK"])
    is_candidate = "24" in Path("depot/stock.py").read_text()
    if is_candidate and not mark.exists():
        mark.touch()
        raise OSError("only this once")
