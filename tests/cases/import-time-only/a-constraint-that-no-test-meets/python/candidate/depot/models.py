from django.db import models


class Item(models.Model):
    name = models.CharField(max_length=40, unique=True)
    count = models.IntegerField(blank=True)
