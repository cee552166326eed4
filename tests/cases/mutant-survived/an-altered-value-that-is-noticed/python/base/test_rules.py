import unittest

import rules


class Rules(unittest.TestCase):
    def test_all(self):
        self.assertEqual(rules.twice([1]), 2)
        rules.upper("a")
