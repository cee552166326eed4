"""Compiles the packages' modules that a run found no bytecode for. No code of theirs, or the project's, runs.

Started as `python -I -S precompile.py FOLDER`. Each file goes below FOLDER, at the path where the run looked.
"""

from __future__ import annotations

import json
import os
import py_compile
import sys
import warnings
from contextlib import suppress
from importlib.util import cache_from_source, source_from_cache


def main(folder: str) -> None:
    warnings.simplefilter("ignore")
    with open(f"{os.environ['VERDIFF_RUN']}/plan/uncompiled.json", encoding="utf-8") as file:
        missed: list[str] = json.load(file)
    for path in missed:
        with suppress(OSError, ValueError, py_compile.PyCompileError):
            source = source_from_cache(path)
            # Another interpreter, or one that optimizes, asks under another name.
            if cache_from_source(source) == path:
                py_compile.compile(source, folder + path, doraise=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
