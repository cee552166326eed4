import os
from pathlib import Path


def test_unit():
    mark = Path(os.environ["MARK"])
    is_candidate = "list" in Path("depot/stock.py").read_text()
    if is_candidate and not mark.exists():
        mark.touch()
        raise OSError("only this once")
