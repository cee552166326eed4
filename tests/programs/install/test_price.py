import unittest

import money


class PriceTests(unittest.TestCase):
    def test_cents(self):
        self.assertEqual(money.CENTS, 100)
