"""Finds Python interpreters, and makes and activates virtual environments for them."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from processes import Command, ScriptError, check, progress, run

BENCH = Path(__file__).resolve().parent
REPOSITORY = BENCH.parent

# pytest and coverage.py, at the versions that verdiff's own tests use.
RUNNER_REQUIREMENTS = REPOSITORY / "scripts/requirements-runner.txt"

# Outside the repository, so that its settings and its git folder are not found from a project inside.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "verdiff-projects"


@dataclass(frozen=True)
class Interpreter:
    """An installed Python. `version` is its major and minor number, such as "3.13"."""

    path: Path
    version: str


def find_interpreter(wanted: str) -> Interpreter:
    """Finds a Python by its path, or by a version such as "3.13" in the places where scripts/test looks."""
    if os.sep in wanted:
        candidates = [Path(wanted)]
    else:
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        extra = filter(None, os.environ.get("VERDIFF_PYTHON_DIRS", "").split(os.pathsep))
        folders = [*extra, *map(str, sorted(pyenv.glob("versions/*"))), *os.get_exec_path()]
        candidates = [Path(folder, inner, f"python{wanted}") for folder in folders for inner in ("", "bin")]
    for candidate in filter(shutil.which, candidates):
        # A pyenv shim exists for every installed version, but runs only for the selected ones.
        answer = run([candidate, "-c", "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"])
        if answer.exit_code == 0:
            version, _, path = answer.stdout.strip().partition(" ")
            return Interpreter(Path(path).resolve(), version)
    raise ScriptError(f"Python {wanted} is not on PATH or under pyenv; install it, or give its path")


def make_environment(interpreter: Interpreter, folder: Path, requirements: Command = ()) -> Path:
    """Installs the runner and `requirements` (arguments for pip), unless the folder has just those."""
    recipe = "\n".join(map(str, [interpreter.path, folder, *requirements, RUNNER_REQUIREMENTS.read_text()]))
    stamp = folder / "recipe.txt"
    if not (stamp.exists() and stamp.read_text() == recipe):
        progress(f"Making {folder}")
        check([interpreter.path, "-m", "venv", "--clear", folder])
        check([folder / "bin/python", "-m", "pip", "install", "-r", RUNNER_REQUIREMENTS, *requirements])
        stamp.write_text(recipe)
    return folder


def runner_environment(interpreter: Interpreter) -> Path:
    """An environment with pip, the runner, and no project."""
    return make_environment(interpreter, CACHE / f"runner-py{interpreter.version}")


def activated(environment: Path) -> dict[str, str]:
    """The variables of a shell in which the environment is active."""
    # The caller's settings would change what runs, or keep bytecode cold.
    dropped = ("PYTHON", "PYTEST_", "COVERAGE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    env["VIRTUAL_ENV"] = str(environment)
    env["PATH"] = os.pathsep.join([str(environment / "bin"), *os.get_exec_path()])
    return env
