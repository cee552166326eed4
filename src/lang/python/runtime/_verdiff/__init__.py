"""verdiff's instruments for Python. Importing the package starts them.

They record and never judge. Every process of a run imports this, so it loads little until a test runner does.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _adapt_pytest(config: ModuleType) -> None:
    vars(config)["default_plugins"] += ("_verdiff.pytest_adapter",)


def _adapt_assertions(rewrite: ModuleType) -> None:
    if hasattr(rewrite, "_rewrite_test"):
        from . import grafts

        grafts.adapt(rewrite)


def _adapt_unittest(_: ModuleType) -> None:
    from . import unittest_adapter

    unittest_adapter.install()


def _adapt_django(base: ModuleType) -> None:
    from . import templates

    templates.adapt_django(base)


def _adapt_jinja(environment: ModuleType) -> None:
    from . import templates

    templates.adapt_jinja(environment)


def _hide_from_coverage(inorout: ModuleType) -> None:
    """The project's own coverage.py would count these instruments as its source, and miss its threshold."""
    reason_to_skip = inorout.InOrOut.check_include_omit_etc
    runtime = __file__.rpartition("_verdiff")[0]

    def check_include_omit_etc(self: object, filename: str, frame: object) -> object:
        return "is part of verdiff" if filename.startswith(runtime) else reason_to_skip(self, filename, frame)

    inorout.InOrOut.check_include_omit_etc = check_include_omit_etc


class RunnerFinder:
    """Adapts a tool, such as a test runner, as soon as it is imported, however it was started."""

    def __init__(self) -> None:
        self.adapters: dict[str, Callable[[ModuleType], None]] = {
            "_pytest.config": _adapt_pytest,
            "_pytest.assertion.rewrite": _adapt_assertions,
            "unittest": _adapt_unittest,
            "django.template.base": _adapt_django,
            "jinja2.environment": _adapt_jinja,
            "coverage.inorout": _hide_from_coverage,
        }

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        adapt = self.adapters.get(name)
        if adapt is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                adapt(module)

        vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


def _start() -> None:
    try:
        from . import bytecode, loader, watch
    except OSError:
        # A process that cannot reach the run's folder goes unmeasured, and so witnesses nothing.
        return
    bytecode.install()
    loader.install()
    watch.install()
    sys.meta_path.insert(0, RunnerFinder())


_start()
