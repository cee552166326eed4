import unittest

import rules


class Rules(unittest.TestCase):
    def test_steps(self):
        self.assertEqual(rules.steps(4), 4)
