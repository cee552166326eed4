"""Asks the frameworks, once the tests are over, what no test may have asked: see `plan/python-checks.json`.

The checks load the project's code, so they run in a fork whose probes mark nothing.
"""

from __future__ import annotations

import mmap
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from . import record, schemas, templates

if TYPE_CHECKING:
    from .protocol import Checks, EditedTemplate

SECONDS = 120


class Engine(NamedTuple):
    name: str
    compile: Callable[[str], object]
    syntax_error: type[Exception]


def _django_engines(path: str) -> Iterator[Engine]:
    """Those that look for templates in a folder which holds this file."""
    if not schemas.is_django_ready():
        return
    django: Any = __import__("django.template").template
    for engine in [backend.engine for backend in django.engines.all() if hasattr(backend, "engine")]:
        loaders = [loader for loader in engine.template_loaders if hasattr(loader, "get_dirs")]
        for folder in [os.path.realpath(folder) for loader in loaders for folder in loader.get_dirs()]:
            if path.startswith(folder + "/"):
                name = os.path.relpath(path, folder)
                build = partial(django.Template, origin=django.Origin(f"<{name}>", name), engine=engine)
                yield Engine("Django", build, django.TemplateSyntaxError)


def _jinja_engines(path: str) -> Iterator[Engine]:
    """Those of the tests' environments whose loader lists this file."""
    for environment in templates.jinja_environments:
        loaders = [environment.loader, *getattr(environment.loader, "loaders", [])]
        folders = [folder for loader in loaders for folder in getattr(loader, "searchpath", [])]
        folders += [loader._template_root for loader in loaders if hasattr(loader, "_template_root")]
        # Flask's loader asks the application, which keeps the folders.
        application = getattr(environment.loader, "app", None)
        folders += getattr(getattr(application, "jinja_loader", None), "searchpath", [])
        if any(path.startswith(os.path.realpath(folder) + "/") for folder in folders):
            yield Engine("Jinja", environment.parse, sys.modules["jinja2"].TemplateSyntaxError)


def _check_template(template: EditedTemplate) -> None:
    path = os.path.realpath(os.path.join(record.ROOT, template["file"]))
    # Django looks in every app's folder, also for a file that only Jinja is ever given.
    engines = list(_jinja_engines(path))
    for engine in engines if engines or template["isJinja"] else _django_engines(path):
        try:
            engine.compile(template["base"])
        except Exception:
            continue
        try:
            engine.compile(template["candidate"])
        except engine.syntax_error as error:
            line = getattr(getattr(error, "token", error), "lineno", None)
            message = str(getattr(error, "message", None) or error)
            file = template["file"]
            record.emit(
                {
                    "event": "brokenTemplate",
                    "file": file,
                    "line": line,
                    "engine": engine.name,
                    "message": message,
                }
            )
        return


def _check_all(checks: Checks) -> None:
    record.hits.use(mmap.mmap(-1, record.plan["slots"]))
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(SECONDS)
    os.chdir(record.ROOT)
    schemas.compare_all(checks)
    for template in checks["templates"]:
        _check_template(template)


def _give_up(number: int, frame: object) -> None:
    raise TimeoutError(f"it took over {SECONDS} seconds")


def run() -> None:
    has_a_framework = any(name in sys.modules for name in ("django", "jinja2", "sqlalchemy"))
    # Every worker has the same project.
    if not has_a_framework or os.environ.get("PYTEST_XDIST_WORKER", "gw0") != "gw0":
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
        if child == 0:
            try:
                _check_all(record.load("python-checks"))
            finally:
                os._exit(0)
    os.waitpid(child, 0)
