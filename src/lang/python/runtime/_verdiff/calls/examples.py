"""Writes a call and its answer out as a test, if both are plain. verdiff runs it before offering it."""

from __future__ import annotations

import functools
import inspect
import math
import re
import types
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import record
from .kinds import PLAIN
from .leaves import MOST_ITEMS
from .texts import without_secrets

if TYPE_CHECKING:
    from ..protocol import Example
    from ..session import Test

LONGEST_LITERAL = 300
MOST_CHECKS = 4


class Script(NamedTuple):
    """How to make a call. `names` are the modules and names that it imports."""

    names: tuple[tuple[str, str], ...]
    # The expression that makes the object whose method is called.
    owner: str | None
    call: str


class Check(NamedTuple):
    """What to assert of a call: the class of its error, and pairs of an expression and its value."""

    error: tuple[str, str] | None
    equal: list[tuple[str, str]]


# How each object of a watched class can be made again. It is kept, so that no other gets its id.
_made: dict[int, tuple[object, Script]] = {}


def remember(made: object, how: Script | None) -> None:
    if how is not None:
        _made[id(made)] = (made, how)


def _source(value: Any, names: list[tuple[str, str]], depth: int = 0) -> str:
    """An expression for the value. Raises ValueError if there is none."""
    kind = type(value)
    if kind in PLAIN and (kind is not float or math.isfinite(value)):
        return repr(value)
    if kind is type and value.__module__ == "builtins":
        return str(value.__name__)
    if id(value) in _made:
        names += _made[id(value)][1].names
        return _made[id(value)][1].call
    if kind not in (list, tuple, set, dict) or depth > 4 or len(value) > 30:
        raise ValueError
    parts = [_source(item, names, depth + 1) for item in value]
    if kind is dict:
        parts = [f"{key}: {_source(item, names, depth + 1)}" for key, item in zip(parts, value.values())]
    elif kind is set and not value:
        return "set()"
    inside = ", ".join(sorted(parts) if kind is set else parts) + (
        "," if kind is tuple and len(parts) == 1 else ""
    )
    return f"[{inside}]" if kind is list else f"({inside})" if kind is tuple else f"{{{inside}}}"


def script(
    function: types.FunctionType, owner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Script | None:
    names: list[tuple[str, str]] = []
    try:
        given = [_source(value, names) for value in args]
        given += [f"{name}={_source(value, names)}" for name, value in kwargs.items()]
        is_method = (
            owner is not None and function.__name__ != "__init__" and not issubclass(type(owner), type)
        )
        made = _source(owner, names) if is_method else None
    except ValueError:
        return None
    called = f"subject.{function.__name__}"
    if not is_method:
        is_constructor = owner is not None and function.__name__ == "__init__"
        named = type(owner) if is_constructor else owner or function
        called = named.__qualname__ + (f".{function.__name__}" if named is owner else "")
        names.append((named.__module__, called.partition(".")[0]))
    call = f"{called}({', '.join(given)})"
    return None if "<locals>" in called or len(call) > LONGEST_LITERAL else Script(tuple(names), made, call)


def _is_literal(text: str) -> bool:
    return re.fullmatch(r"None|True|False|-?[\d.]+|b?'[^…]*'|b?\"[^…]*\"", text) is not None


def check(
    result: Any, error: BaseException | None, yielded: list[Any] | None, leaves: dict[str, str]
) -> Check:
    parts = [
        (path, text)
        for path, text in leaves.items()
        if _is_literal(text) and not path.startswith(("the ", "args", "kwargs"))
    ]
    if error is not None:
        message = [
            ("caught.value" + path.removeprefix("error"), text)
            for path, text in parts
            if path == "error.args[0]"
        ]
        return Check((type(error).__module__, type(error).__qualname__), message)
    state = [("subject" + path.removeprefix("self"), text) for path, text in parts if path.startswith("self")]
    try:
        names: list[tuple[str, str]] = []
        whole = _source(result, names)
        if yielded is None and not names and len(whole) <= LONGEST_LITERAL:
            return Check(
                None, ([("result", whole)] if result is not None or not state else []) + state[:MOST_CHECKS]
            )
    except ValueError:
        pass
    inner = [
        (path.replace("list(result)", "result"), text) for path, text in parts if not path.startswith("self")
    ]
    return Check(None, (inner + state)[:MOST_CHECKS])


@functools.cache
def _text_of(file: str) -> str:
    return record.read(f"{record.ROOT}/{file}").decode("utf-8", "replace") if file.endswith(".py") else ""


def written(test: Test, function: types.FunctionType, how: Script, wanted: Check) -> Example | None:
    """In the style of the test that made the call: a method of a `TestCase`, or a function."""
    if not test.file.endswith(".py") or test.kind != "written":
        return None
    tests = _text_of(test.file)
    uses_unittest = "::" in (test.name or "") and "self.assert" in tests
    names, call = list(how.names), how.call
    if inspect.iscoroutinefunction(function):
        call = f"asyncio.run({call})"
        names.append(("", "asyncio"))
    elif any(path.startswith("len(result)") for path, _ in wanted.equal) or inspect.isgeneratorfunction(
        function
    ):
        may_be_endless = dict(wanted.equal).get("len(result)") in (None, str(MOST_ITEMS))
        call = f"list(itertools.islice({call}, {MOST_ITEMS}))" if may_be_endless else f"list({call})"
        names += [("", "itertools")] * may_be_endless
    lines = [f"subject = {how.owner}"] if how.owner else []
    equal = wanted.equal
    if wanted.error is not None:
        names += [wanted.error, *([] if uses_unittest else [("", "pytest")])]
        raises = (
            f"self.assertRaises({wanted.error[1]})" if uses_unittest else f"pytest.raises({wanted.error[1]})"
        )
        lines += [f"with {raises}{' as caught' if equal else ''}:", f"    {call}"]
        equal = [(path.replace(".value", ".exception", uses_unittest), text) for path, text in equal]
    elif [path for path, _ in equal] == ["result"]:
        equal = [(call, equal[0][1])]
    elif function.__name__ == "__init__":
        lines.append(f"subject = {call}")
    else:
        lines.append(f"result = {call}" if any("result" in path for path, _ in equal) else call)
    for expression, value in equal:
        operator = "is" if value in ("None", "True", "False") else "=="
        lines.append(
            f"self.assertEqual({expression}, {value})"
            if uses_unittest
            else f"assert {expression} {operator} {value}"
        )

    name = f"test_{'_'.join(re.findall('[a-z0-9]+', function.__qualname__.lower()))}_as_it_now_answers"
    while name in tests:
        name += "_too"
    if uses_unittest:
        group = f"{name.title().replace('_', '')}"
        names.append(("", "unittest"))
        text = "\n        ".join([f"class {group}(unittest.TestCase):\n    def {name}(self):", *lines])
        name = f"{group}::{name}"
    else:
        text = "\n    ".join([f"def {name}():", *lines])
    imports = sorted(
        {_import(*each) for each in names if each[0] != "builtins" and not _has_imported(tests, each[1])}
    )
    return {
        "file": test.file,
        "name": name,
        "text": without_secrets("\n".join([*imports, *["", ""][: 2 * bool(imports)], text])),
    }


def _import(module: str, name: str) -> str:
    return f"from {module} import {name}" if module else f"import {name}"


@functools.cache
def _has_imported(tests: str, name: str) -> bool:
    word = re.escape(name)
    return (
        re.search(
            rf"^(import {word}$|from \S+ import (\([^)]*|[^(\n]*)\b{word}\b(?! as ))", tests, re.MULTILINE
        )
        is not None
    )
