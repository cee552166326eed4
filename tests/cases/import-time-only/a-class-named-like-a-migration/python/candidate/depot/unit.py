import argparse as birds

birds.Migration = object


class Migration(birds.Migration):
    operations = [1]
