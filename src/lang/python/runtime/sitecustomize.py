"""Starts the instruments from PYTHONPATH, then hands over to the project's own `sitecustomize`.

Any interpreter that a test starts may load this file, so it keeps to syntax that all of them read.
"""

import os
import sys

if sys.version_info >= (3, 9):  # noqa: UP036
    import _verdiff  # noqa: F401

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if entry != _here]
_ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _ours)
