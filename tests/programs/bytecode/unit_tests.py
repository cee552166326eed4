import importlib
import sys
import unittest
from pathlib import Path

import unit


class TestUnit(unittest.TestCase):
    def test_two(self):
        compiled = []
        sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(arguments[1]))
        library = importlib.import_module("library")
        Path("seen").write_text(library.NAME + (", compiled" if library.__file__ in compiled else ""))
        self.assertEqual(unit.two(), 2)
