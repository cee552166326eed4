from django.test import SimpleTestCase, TestCase, tag

from shelf.models import Crate


class Stored(TestCase):
    @classmethod
    def setUpTestData(cls):
        Crate.stocked()

    def test_halves(self):
        self.assertEqual(Crate.objects.get().halves(), 3)


class Loose(SimpleTestCase):
    @tag("quick")
    def test_empty(self):
        self.assertEqual(Crate(count=0).halves(), 0)
