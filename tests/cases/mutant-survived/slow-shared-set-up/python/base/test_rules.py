import time
import unittest

import rules


class Rules(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        time.sleep(2.2)

    def test_same(self):
        self.assertEqual(rules.same([1]), [1])
