from unittest import TestCase

from jinja2 import Environment, FileSystemLoader


class MailTests(TestCase):
    def test_mail(self):
        mail = Environment(loader=FileSystemLoader("depot/templates")).get_template("mail.txt")
        self.assertEqual(mail.render(name="all"), "Dear all")
