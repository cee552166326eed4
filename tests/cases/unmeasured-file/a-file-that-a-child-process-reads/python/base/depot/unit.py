import subprocess
from pathlib import Path

FILE = Path(__file__).with_name("greeting.sh")


def read():
    return subprocess.check_output(["sh", FILE], text=True)
