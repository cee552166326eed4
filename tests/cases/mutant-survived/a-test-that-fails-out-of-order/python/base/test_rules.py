import unittest

import rules


class Rules(unittest.TestCase):
    def test_a(self):
        Rules.ready = True

    def test_b(self):
        self.assertTrue(getattr(Rules, "ready", False))
        rules.big(1)

    def test_c(self):
        self.ready, rules.big(1)

    def test_d(self):
        self.assertEqual([rules.big(n) for n in (0, 99)], [False, True])
