"""Lists the suite's tests without running them: all that pytest collects, and all that unittest can load."""

from __future__ import annotations

import importlib
import os
import re
import sys
import unittest
from importlib.util import find_spec
from pathlib import Path

from . import failures, record, session, unittest_adapter
from .session import Attempt, Test

# Anything else that is named like a test may be a script, which importing would run.
MAY_HOLD_CASES = re.compile(rb"Test|load_tests|^class ", re.MULTILINE)


class _Paths:
    """Learns the discovery paths that the project's pytest settings name."""

    folders: tuple[str, ...] = ()

    def pytest_configure(self, config: object) -> None:
        self.folders = tuple(getattr(config, "getini")("testpaths"))  # noqa: B009


def _load(file: Path) -> unittest.TestSuite:
    """Imports the file under the name that discovery from its top package would give it."""
    top = file.parent
    while (top / "__init__.py").exists():
        top = top.parent
    sys.path[:] = [str(top), *(folder for folder in sys.path if folder != str(top))]
    parts = [part for part in file.relative_to(top).with_suffix("").parts if part != "__init__"]
    # Two folders may each have a module or package of this name.
    namesake = getattr(sys.modules.get(parts[0]), "__file__", None)
    if namesake and Path(namesake) not in (top / parts[0] / "__init__.py", file):
        for name in [name for name in sys.modules if name.partition(".")[0] == parts[0]]:
            del sys.modules[name]
    module = importlib.import_module(".".join(parts))
    return unittest.TestLoader().loadTestsFromModule(module, pattern="test*.py")


def _list_unittest(files: list[str]) -> None:
    session.begin("unittest", [])
    tests: list[Test] = []
    packages = {os.path.join(os.path.dirname(file), "__init__.py") for file in files if "/" in file}
    for file in [*files, *sorted(packages)]:
        path = Path(record.ROOT, file)
        if session.is_excluded(file) or not path.is_file() or not MAY_HOLD_CASES.search(path.read_bytes()):
            continue
        attempt = Attempt(Test(file, file), is_test=False)
        try:
            tests += map(unittest_adapter.describe, unittest_adapter.cases(_load(path)))
        except unittest.SkipTest:
            attempt.settle("skipped")
        except (Exception, SystemExit) as error:
            attempt.settle("uncollectable", failures.of_loading(repr(error), error))
        except BaseException:
            # pytest's own skip, raised by a module that pytest has already listed.
            attempt.settle("skipped")
        attempt.finish()
    in_suite = {test for test in tests if test.name is not None and not test.is_excluded()}
    session.found(in_suite, whole=True, left_out=0)
    session.end()


def _report_unlisted_folder(code: int) -> None:
    folder = session.project_path(os.getcwd())
    attempt = Attempt(Test(folder, folder))
    attempt.settle("uncollectable", failures.of_loading(f"pytest exited with code {code}", None))
    attempt.finish()


def main(arguments: list[str]) -> None:
    """Takes the names of the runners, and options for pytest."""
    options = [argument for argument in arguments if argument.startswith("-")]
    runners = [argument for argument in arguments if argument not in options]
    if "django" in runners and "DJANGO_SETTINGS_MODULE" in os.environ:
        importlib.import_module("django").setup()
    paths = _Paths()
    if find_spec("pytest"):
        import pytest

        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            os.environ.pop(name, None)
        cache = f"cache_dir={record.RUN}/out/cache"
        code = pytest.main(["--collect-only", "-qq", "-o", cache, *options], [paths])
        # In a workspace, another folder's listing would stand for this one's.
        is_in_workspace = bool(options) or os.getcwd() != record.ROOT
        if is_in_workspace and code in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            _report_unlisted_folder(code)
    if runners != ["pytest"]:
        inside = tuple(os.path.normpath(folder) for folder in paths.folders if folder != ".") or ("",)
        discoverable: list[str] = record.load("python-discoverable")
        _list_unittest([file for file in discoverable if file.startswith(inside)])


if __name__ == "__main__":
    main(sys.argv[1:])
