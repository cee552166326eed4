from django.db import models


class Item(models.Model):
    name = models.CharField(max_length=40, help_text="As on the label")
    count = models.IntegerField()
