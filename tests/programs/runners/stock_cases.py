import unittest

from depot import stock


class StockTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(stock.total([1, 2, 4]), 7)
