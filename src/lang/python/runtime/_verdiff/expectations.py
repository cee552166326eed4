"""Says whether a test is waiting for the very error that the code under it has just raised.

It is if the test's statement under way, or a `with` or `try` around that statement, names the error's class
or its message. That covers `pytest.raises`, `assertRaises`, a helper of the project's own and a bare `except`
with the class, and needs no hook in any of them.
"""

from __future__ import annotations

import ast
import re
from functools import cache
from types import FrameType, ModuleType

from . import record

TEST_PATH = re.compile(r"(^|/)(tests?|testing|conftest|test_\w*|\w*_tests?)(/|\.py$)")
ANY_ERROR = (Exception, BaseException, object)


@cache
def _tree(path: str) -> ast.Module:
    return ast.parse(record.read(path))


def _code_around(node: ast.AST, line: int) -> list[ast.AST]:
    """The simple statement on a line, with the heads of the `with` and `try` statements around it."""
    found: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        holds_line = getattr(child, "lineno", line) <= line <= getattr(child, "end_lineno", line)
        if not holds_line or isinstance(child, ast.expr):
            continue
        if isinstance(child, (ast.With, ast.AsyncWith)):
            found += child.items
        elif isinstance(child, ast.Try) and line <= (child.body[-1].end_lineno or line):
            found += [handler.type for handler in child.handlers if handler.type]
        elif isinstance(child, ast.stmt) and not hasattr(child, "body") and not hasattr(child, "cases"):
            found.append(child)
        found += _code_around(child, line)
    return found


def _patterns(call: ast.Call) -> list[str]:
    """What a call such as `raises(Exception, match="...")` looks for in a message."""
    given = [keyword.value for keyword in call.keywords if keyword.arg == "match"]
    if getattr(call.func, "attr", "").endswith("RaisesRegex"):
        given += call.args[1:2]
    return [text.value for text in given if isinstance(text, ast.Constant) and isinstance(text.value, str)]


@cache
def _mentions(path: str, line: int) -> tuple[list[str], list[str]]:
    """The names that the code around a line reads, and the patterns that it looks for."""
    nodes = [node for code in _code_around(_tree(path), line) for node in ast.walk(code)]
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    return names, [pattern for node in nodes if isinstance(node, ast.Call) for pattern in _patterns(node)]


def _is_class_of(error: BaseException, value: object) -> bool:
    if type(value) is tuple:
        return any(_is_class_of(error, item) for item in value)
    return any(value is kind for kind in type(error).__mro__ if kind not in ANY_ERROR)


def _attributes(value: object) -> list[object]:
    """What an object holds. A test's parameter may be a ready-made `raises(TypeError)`."""
    if issubclass(type(value), (type, ModuleType)):
        return []
    try:
        return list(object.__getattribute__(value, "__dict__").values())
    except AttributeError:
        return []


def _frame_expects(frame: FrameType, error: BaseException) -> bool:
    path = frame.f_code.co_filename
    if path.startswith("<doctest") and frame.f_back:
        wanted = getattr(frame.f_back.f_locals.get("example"), "exc_msg", None)
        return wanted is not None and wanted.startswith(type(error).__name__)
    own_path = record.relative(path)
    if own_path is None or not (TEST_PATH.search(own_path) or frame.f_code.co_name.startswith("test")):
        return False
    names, patterns = _mentions(path, frame.f_lineno)
    scope = {**frame.f_builtins, **frame.f_globals, **frame.f_locals}
    values = [scope[name] for name in names if name in scope]
    held = [attribute for value in values for attribute in _attributes(value)]
    return _is_class_of(error, (*values, *held)) or any(
        re.search(pattern, str(error)) for pattern in patterns
    )


def is_expected(error: BaseException, caller: FrameType | None) -> bool:
    while caller is not None:
        if _frame_expects(caller, error):
            return True
        caller = caller.f_back
    return False
