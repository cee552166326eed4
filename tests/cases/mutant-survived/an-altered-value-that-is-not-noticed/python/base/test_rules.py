import unittest

import rules


class Rules(unittest.TestCase):
    def test_all(self):
        print(rules.twice([1]), 2)
        rules.upper("a")
