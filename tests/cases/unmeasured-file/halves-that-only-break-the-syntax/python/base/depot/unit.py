import subprocess
from pathlib import Path

FILE = Path(__file__).with_name("greeting.sh")


def read():
    return subprocess.run(["sh", FILE], text=True, capture_output=True).returncode
