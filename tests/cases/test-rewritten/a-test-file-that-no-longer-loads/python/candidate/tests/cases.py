import unittest

from depot.unit import single


class Unit(unittest.TestCase):
    def test_one(self):
        self.assertEqual(single(), 1)
