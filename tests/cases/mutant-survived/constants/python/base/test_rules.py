import unittest

import rules


class Rules(unittest.TestCase):
    def test_all(self):
        self.assertLess(rules.firm(), 3)
        self.assertTrue(rules.loose())
