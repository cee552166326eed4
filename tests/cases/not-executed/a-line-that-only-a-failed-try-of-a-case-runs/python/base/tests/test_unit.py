import unittest

from depot.unit import size


class Size(unittest.TestCase):
    def test_size(self):
        self.assertEqual(size(), 4)
