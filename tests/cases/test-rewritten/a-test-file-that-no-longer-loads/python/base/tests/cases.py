import unittest

from depot.unit import one


class Unit(unittest.TestCase):
    def test_one(self):
        self.assertEqual(one(), 1)
