from django.db import models


class Item(models.Model):
    name = models.CharField(max_length=80, help_text="Name")
    count = models.IntegerField()
