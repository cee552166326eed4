"""Times mutmut on the function that an edit changes, as a point of comparison for level `asserted`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from edits import Edit
from processes import Run, ScriptError, check
from workspaces import Workspace, prepare

MUTMUT = "mutmut==3.10.0"

# mutmut imports click for its own command line. Left loaded, that copy would be the one that click's suite
# tests, and no mutant would ever run.
LAUNCHER = """\
import sys
from mutmut.__main__ import _run
for name in [name for name in sys.modules if name.partition(".")[0] == "click"]:
    del sys.modules[name]
_run(sys.argv[1:], max_children=None)
"""


@dataclass(frozen=True)
class MutmutRuns:
    """A first run, a second that reuses its mutants and its map of the tests, and the mutants' fates."""

    cold: Run
    warm: Run
    fates: Counter[str]


def run_mutmut(workspace: Workspace, edit: Edit) -> MutmutRuns:
    """Runs mutmut in an edited copy. It generates mutants for the edit's file, and tries its function's."""
    prefix = _mutant_prefix(edit)
    with prepare(workspace.project, workspace.interpreter, MUTMUT).edited(edit) as copy:
        with (copy.source / "pyproject.toml").open("a", encoding="utf-8") as settings:
            package = PurePosixPath(edit.file).parent
            settings.write(f'\n[tool.mutmut]\nsource_paths = ["{package}"]\nonly_mutate = ["{edit.file}"]\n')
        command = ["python", "-c", LAUNCHER, f"{prefix}*"]
        cold = check(command, copy.source, copy.env)
        warm = check(command, copy.source, copy.env)
        results = check(["mutmut", "results", "--all", "true"], copy.source, copy.env).stdout
    fates = Counter(line.rpartition(": ")[2] for line in results.splitlines() if prefix in line)
    if not fates["killed"]:
        raise ScriptError(f"mutmut killed no mutant of {edit.function}, so its time means nothing: {fates}")
    return MutmutRuns(cold, warm, fates)


def _mutant_prefix(edit: Edit) -> str:
    module = edit.file.removeprefix("src/").removesuffix(".py").replace("/", ".")
    separator = "\N{LATIN LETTER LATERAL CLICK}" if "." in edit.function else "_"
    return f"{module}.x{separator}{edit.function.replace('.', separator)}__mutmut_"
