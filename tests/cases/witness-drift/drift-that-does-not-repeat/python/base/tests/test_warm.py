import os
from pathlib import Path

from depot.stock import total
from depot.warm import warm_up


def test_warm_up():
    """Stands for chance: it takes the branch once, in the first run of the base."""
    assert total([1]) == 1
    mark = Path(os.environ["MARKS"], "warm")
    is_base = "list(" not in Path("depot/stock.py").read_text()
    assert warm_up(mark if is_base and not mark.exists() else None)
