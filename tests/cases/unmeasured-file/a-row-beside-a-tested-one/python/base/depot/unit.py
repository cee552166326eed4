from pathlib import Path

FILE = Path(__file__).with_name("sizes.csv")


def read():
    return dict(line.split(",") for line in FILE.read_text().split())
