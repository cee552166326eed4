import unittest

import rules


class Rules(unittest.TestCase):
    def test_pinned(self):
        self.assertEqual([rules.pinned(n) for n in (9, 10)], [False, True])

    def test_boundary(self):
        self.assertEqual([rules.boundary(n) for n in (0, 99)], [False, True])

    def test_effects(self):
        from unittest.mock import Mock
        book = []
        rules.record(book, 1)
        self.assertEqual(book, [1])
        rules.forget(book, 2), rules.logged(1), rules.shown(Mock())
