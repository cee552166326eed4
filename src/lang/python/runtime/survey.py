"""Describes the interpreter, and compiles the changed files with it. No code of the project runs.

Started as `python -I -S survey.py QUESTION ANSWER`; both are JSON files.
"""

from __future__ import annotations

import json
import os
import site
import sys
import warnings
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Copies(TypedDict):
        """Where a changed file's text lies, for each side."""

        candidate: str
        base: str | None

    class Question(TypedDict):
        sources: dict[str, Copies]
        modules: list[str]
        packages: list[str]
        checkout: str


RUNTIME = os.path.dirname(os.path.abspath(__file__))
# Every run imports these, from a folder that it cannot write bytecode to.
ALWAYS_IMPORTED = (
    *("__init__", "record", "loader", "watch", "bytecode", "notes", "rewrite", "session", "failures"),
    *("grafts", "strays", "pytest_adapter", "pytest_selection", "unittest_adapter"),
)


def syntax_error(path: str) -> dict[str, object] | None:
    with open(path, "rb") as file:
        source = file.read()
    try:
        compile(source, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        return {"line": error.lineno or 1, "message": error.msg}
    except (ValueError, RecursionError, MemoryError) as error:
        return {"line": 1, "message": str(error) or "the code is nested too deeply"}
    return None


def is_installed(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except (ImportError, ValueError):
        return False


def modules_among(files: list[str]) -> list[str]:
    """The outermost packages and modules. Distributions share a folder that has no `__init__.py`."""
    markers = {file.rpartition("/")[0] for file in files if file.endswith("/__init__.py")}
    modules = set()
    for file in (file for file in files if file.endswith((".py", ".so")) and not file.startswith("..")):
        parts = file.split("/")
        folders = ("/".join(parts[:length]) for length in range(1, len(parts)))
        outermost = next((folder for folder in folders if folder in markers), file.partition(".")[0])
        modules.add(outermost.replace("/", "."))
    return sorted(modules)


def describe_packages(names: list[str], path: list[str]) -> dict[str, object]:
    if not names:
        return {}
    from importlib.metadata import distributions

    packages: dict[str, object] = {}
    for found in distributions(path=path):
        name = (found.metadata["Name"] or "").lower().replace("_", "-").replace(".", "-")
        if name in names and name not in packages:
            modules = modules_among([str(file) for file in found.files or []])
            modules = modules or (found.read_text("top_level.txt") or name.replace("-", "_")).split()
            packages[name] = {"version": found.version, "modules": modules}
    return packages


def editable_folders() -> list[str]:
    """The folders behind setuptools' editable finders, which `sys.path` does not list."""
    finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
    return [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]


def keep_out(checkout: str) -> None:
    """Stops a `.pth` file from importing the project's code here, where the home folder is in sight."""
    inside = os.path.join(checkout, "")
    # Before `site` has run, only the executable's path tells where a virtual environment is.
    environment = os.path.dirname(os.path.dirname(sys.executable))
    toolchain = [os.path.realpath(folder) for folder in (environment, sys.base_prefix, RUNTIME)]
    trusted = tuple(folder + os.sep for folder in toolchain if folder.startswith(inside))

    def check(event: str, arguments: tuple[object, ...]) -> None:
        # Source and bytecode are opened; an extension is named by its `import` event.
        path = arguments[0] if event == "open" else arguments[1] if event == "import" else None
        if isinstance(path, str) and path.endswith((".py", ".pyc", ".so", ".zip")):
            path = os.path.realpath(path)
            if path.startswith(inside) and not path.startswith(trusted):
                raise ImportError(f"{path} is the project's own")

    sys.addaudithook(check)


def main(question_path: str, answer_path: str) -> None:
    with open(question_path, encoding="utf-8") as file:
        question: Question = json.load(file)
    warnings.simplefilter("ignore")
    errors = {}
    for name, copies in question["sources"].items():
        if error := syntax_error(copies["candidate"]):
            base = copies["base"]
            errors[name] = {**error, "onBase": base is not None and syntax_error(base) is not None}
    for name in ALWAYS_IMPORTED:
        SourceFileLoader(name, os.path.join(RUNTIME, "_verdiff", f"{name}.py")).get_code(name)

    keep_out(question["checkout"])
    # A `sitecustomize` may be the project's.
    vars(site).update(execsitecustomize=lambda: None, execusercustomize=lambda: None)
    site.main()
    user_site = site.getusersitepackages()
    extra = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    sys.path += [folder for folder in extra if os.path.isabs(folder)]
    if sys.prefix == sys.base_prefix and os.path.isdir(user_site):
        site.addsitedir(user_site)
    answer = {
        "executable": sys.executable,
        "version": list(sys.version_info[:3]),
        "prefix": sys.prefix,
        "basePrefix": sys.base_prefix,
        "importPath": [folder for folder in sys.path + editable_folders() if os.path.exists(folder)],
        "sitePackages": [folder for folder in site.getsitepackages() if os.path.isdir(folder)],
        "installed": [name for name in question["modules"] if is_installed(name)],
        "packages": describe_packages(question["packages"], [*filter(os.path.isabs, extra), *sys.path]),
        "standard": sorted(getattr(sys, "stdlib_module_names", ())),
        "syntaxErrors": errors,
    }
    with open(answer_path, "w", encoding="utf-8") as file:
        json.dump(answer, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
