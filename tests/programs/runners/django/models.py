from django.db import models


class Crate(models.Model):
    count = models.IntegerField()

    @classmethod
    def stocked(cls):
        return cls.objects.create(count=6)

    def halves(self):
        return self.count // 2
