import subprocess
import sys

import pytest

from depot.stock import take


@pytest.fixture(scope="module")
def shelf():
    with pytest.raises(ValueError):
        take(1, 2)


def test_restocks(shelf):
    subprocess.run([sys.executable, "-m", "depot.cli"], check=True)
