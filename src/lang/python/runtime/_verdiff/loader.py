"""Swaps the probed code in when a measured file is compiled. The file on disk stays as it is.

Importers, pytest, `runpy` and projects' own import hooks all end in `compile`, so that is the one
place to stand. Only the interpreter's main script goes round it.
"""

from __future__ import annotations
import __future__

import builtins
import gc
import os
import sys

from . import notes, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .protocol import FilePlan

ONLY_AST = 0x400
# Each `elif` nests in the one before, and a tree takes more frames to walk and compile than its text does.
MORE_FRAMES = 20_000
FUTURE_FLAGS = __future__.annotations.compiler_flag | __future__.barry_as_FLUFL.compiler_flag

_files = record.plan["files"]
_names = {path.rpartition("/")[2] for path in _files}
_real_compile: Any = builtins.compile


def _measured(filename: object) -> str | None:
    if not isinstance(filename, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(filename)
    if path in _files:
        return path
    if path.rpartition("/")[2] not in _names:
        return None
    path = os.path.realpath(path)
    return path if path in _files else None


def _probed(source: Any, filename: Any, path: str, flags: int) -> Any:
    from . import rewrite

    plan: FilePlan = record.load(_files[path])
    if isinstance(source, (str, bytes)):
        if not rewrite.is_text_of(source, path):
            from . import lines

            followed = lines.follow(source, path, plan)
            if followed is None:
                return source
            plan = followed
        source = _real_compile(source, filename, "exec", flags | ONLY_AST, dont_inherit=True)
    if path in record.plan["traced"]:
        from . import tracing

        plan = tracing.take_over(source, path, plan)
    rewrite.instrument(source, plan)
    return source


def _compile(
    source: Any,
    filename: Any,
    mode: str,
    flags: int = 0,
    dont_inherit: bool = False,
    optimize: int = -1,
    **more: Any,
) -> Any:
    if not dont_inherit:
        flags |= sys._getframe(1).f_code.co_flags & FUTURE_FLAGS
    if mode != "exec" or flags & ONLY_AST or not (path := _measured(filename)):
        return _real_compile(source, filename, mode, flags, True, optimize, **more)
    # A syntax tree is many objects and no cycles: the collector would walk the heap for nothing.
    was_collecting = gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(sys.getrecursionlimit() + MORE_FRAMES)
    try:
        return _real_compile(
            _probed(source, filename, path, flags), filename, mode, flags, True, optimize, **more
        )
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - MORE_FRAMES)
        if was_collecting:
            gc.enable()


def _run_script(event: str, arguments: tuple[Any, ...]) -> None:
    """Runs the main script in the interpreter's stead, and ends as the interpreter would."""
    if event != "cpython.run_file":
        return
    from importlib.machinery import SourceFileLoader

    (path,) = arguments
    names = vars(sys.modules["__main__"])
    names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    try:
        exec(_compile(record.read(path), path, "exec", dont_inherit=True), names)
    except Exception as error:
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.last_value = error.with_traceback(trace)
        sys.excepthook(type(error), error, trace)
        raise SystemExit(1) from None
    raise SystemExit


def _redirect_imports(checkout: str, tree: str) -> None:
    """Without a sandbox the tree has a path of its own, and editable installs name the checkout."""

    def moved(path: str) -> str:
        inside = (path + "/").startswith(checkout + "/") and "/site-packages" not in path
        return tree + path[len(checkout) :] if inside else path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})


def install() -> None:
    if redirect := record.plan["redirect"]:
        _redirect_imports(redirect["checkout"], redirect["tree"])
    setattr(builtins, notes.NAME, notes)
    if not _files:
        return
    for attribute in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(_compile, attribute, getattr(_real_compile, attribute))
    vars(_compile)["__wrapped__"] = _real_compile
    vars(builtins)["compile"] = _compile
    if _measured(getattr(sys, "argv", [""])[0]):
        vars(_run_script)["__cantrace__"] = True
        sys.addaudithook(_run_script)
