import runpy
from pathlib import Path


def option(name):
    return runpy.run_path(str(Path(__file__).with_name("options.py"))).get(name.upper())
