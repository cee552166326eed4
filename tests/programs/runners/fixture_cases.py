import unittest

from depot import ways


def setUpModule():
    ways.module_set_up(1)


def tearDownModule():
    ways.module_tear_down(1)


class Shared(unittest.TestCase):
    setUpClass = classmethod(lambda cls: ways.class_set_up(1))
    tearDownClass = classmethod(lambda cls: ways.class_tear_down(1))

    def test_rows(self):
        with self.subTest("kept"):
            self.assertEqual(ways.row(1), 2)
        with self.subTest("skipped"):
            ways.skipped_row(1)
            self.skipTest("not today")

    @unittest.expectedFailure
    def test_wrong(self):
        self.assertEqual(ways.expected_to_fail(1), 0)


class Skipped(unittest.TestCase):
    tearDownClass = classmethod(lambda cls: ways.tear_down_of_skipped(1))

    def test_later(self):
        self.skipTest("not today")


def make_case():
    class Made(unittest.IsolatedAsyncioTestCase):
        async def test_awaited(self):
            self.assertEqual(ways.awaited(1), 2)

    return Made


KnownByAnotherName = make_case()
