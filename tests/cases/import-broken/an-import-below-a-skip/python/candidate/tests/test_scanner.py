import shutil
import unittest

if not shutil.which("scanner-driver"):
    raise unittest.SkipTest("no scanner")

import scanner


def test_reads():
    assert scanner.read() == "A7"
