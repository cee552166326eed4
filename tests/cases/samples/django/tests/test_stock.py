from django.template.loader import render_to_string
from django.test import TestCase

from depot.models import Item


class StockTests(TestCase):
    def test_page(self):
        Item.objects.create(name="Nails", count=4)
        self.assertIn("Nails", render_to_string("stock.html", {"items": Item.objects.all()}))
