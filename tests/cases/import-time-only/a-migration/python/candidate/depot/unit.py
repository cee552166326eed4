import argparse as migrations

migrations.Migration = object


class Migration(migrations.Migration):
    operations = [1]
