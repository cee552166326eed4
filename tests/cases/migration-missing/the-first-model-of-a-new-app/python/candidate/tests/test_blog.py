from django.test import TestCase

from blog.models import Post


class BlogTests(TestCase):
    def test_post(self):
        self.assertEqual(Post.objects.create(title="News").pk, 1)
