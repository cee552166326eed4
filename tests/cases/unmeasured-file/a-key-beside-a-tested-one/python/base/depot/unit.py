import json
from pathlib import Path

FILE = Path(__file__).with_name("sizes.json")


def read():
    return json.loads(FILE.read_text())
