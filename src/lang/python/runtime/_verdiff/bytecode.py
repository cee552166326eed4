"""Finds the bytecode that verdiff keeps for packages which have none, and notes what is still missing.

Python checks what it is given against the source's size and time, as it does with any bytecode.
"""

from __future__ import annotations

import os
from _frozen_importlib_external import SourceFileLoader

from . import record


def install() -> None:
    kept = record.plan["bytecode"]
    if kept is None:
        return
    packages = tuple(f"{folder}/" for folder in kept["packages"])
    read = SourceFileLoader.get_data

    def get_data(loader: SourceFileLoader, path: str) -> bytes:
        try:
            return read(loader, path)
        except FileNotFoundError:
            if not isinstance(path, str) or not path.endswith(".pyc") or not path.startswith(packages):
                raise
        try:
            return read(loader, kept["folder"] + path)
        except FileNotFoundError:
            record.append("uncompiled", os.fsencode(path) + b"\n")
            raise

    setattr(SourceFileLoader, "get_data", get_data)  # noqa: B010
