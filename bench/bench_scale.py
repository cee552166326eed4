#!/usr/bin/env python3
"""Measures how verdiff's time and memory grow with the size of the repository and of the diff.

Three files in five of a generated repository are Python modules. A diff's size is its added and removed
lines, all of them statements. The suite is one test, the same at every size, which calls all that any diff
changes, so each verdict must be SAFE. The baseline is `cp -a` and the plain suite. verdiff's cache is empty
in every run, and its memory is that of its own process, without the suite's.
"""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import harness
from edits import git_diff
from environments import activated, find_interpreter, runner_environment
from harness import Expectations, median_wall, positive, wall_ratio
from processes import Run, ScriptError, check, commit_all, progress
from verdiff import Verdiff

MEMORY_LIMIT = 200_000_000
FILES_PER_FOLDER = 100
FUNCTIONS_PER_MODULE = 10
DIFF_LINES_PER_MODULE = 2 * FUNCTIONS_PER_MODULE
SUITE = ["python", "-m", "pytest"]

SETTINGS = '[tool.pytest.ini_options]\npythonpath = ["."]\ntestpaths = ["tests"]\n'
COMMON = "def scale(value):\n    return 2 * value\n"
TEST = """\
from importlib import import_module


def test_every_function():
    for index in range({modules}):
        module = import_module(f"app.part{{index // {per_folder}}}.module{{index}}")
        for number in range({functions}):
            assert getattr(module, f"compute{{number}}")(1) == 2 + index + number
"""


@dataclass
class Samples:
    """The rounds for one size of repository and one size of diff."""

    baseline: list[Run] = field(default_factory=list)
    verdiff: list[Run] = field(default_factory=list)

    def peak_bytes(self) -> int:
        peaks = [run.peak_bytes for run in self.verdiff if run.peak_bytes is not None]
        if not peaks:
            raise ScriptError("verdiff's memory could not be read from /proc")
        return max(peaks)


def module_path(index: int) -> str:
    return f"app/part{index // FILES_PER_FOLDER}/module{index}.py"


def module_lines(index: int, changed: int = 0) -> list[str]:
    """A module in which the first `changed` functions have their operands swapped."""
    lines = ["from app.common import scale\n"]
    for number in range(FUNCTIONS_PER_MODULE):
        result = f"{index + number} + scaled" if number < changed else f"scaled + {index + number}"
        lines += ["\n", "\n", f"def compute{number}(value):\n", "    scaled = scale(value)\n"]
        lines.append(f"    return {result}\n")
    return lines


def generate_repository(root: Path, size: int, tested_modules: int) -> None:
    """Writes and commits `size` files."""
    modules = size * 3 // 5
    if modules < tested_modules:
        raise ScriptError(f"{size} files hold {modules} modules, and the largest diff needs {tested_modules}")
    test = TEST.format(modules=tested_modules, per_folder=FILES_PER_FOLDER, functions=FUNCTIONS_PER_MODULE)
    files = {
        "pyproject.toml": SETTINGS,
        "tests/test_app.py": test,
        "app/__init__.py": "",
        "app/common.py": COMMON,
    }
    for index in range(modules):
        files[module_path(index)] = "".join(module_lines(index))
        files[f"app/part{index // FILES_PER_FOLDER}/__init__.py"] = ""
    for index in range(size - len(files)):
        files[f"data/part{index // FILES_PER_FOLDER}/table{index}.csv"] = f"{index},{index**2}\n" * 50
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    commit_all(root, f"Generate {size} files")


def generate_diff(lines: int) -> list[str]:
    """A diff with this many added and removed lines, rounded up to an even number, in one part per module."""
    return [
        git_diff(module_path(index), module_lines(index), module_lines(index, changed=(left + 1) // 2))
        for index, left in enumerate(range(lines, 0, -DIFF_LINES_PER_MODULE))
    ]


def run_baseline(repository: Path, env: dict[str, str]) -> Run:
    """The least that any tool does to test a private copy."""
    copy = repository.with_name("copy")
    copying = check(["cp", "-a", repository, copy])
    suite = check(SUITE, copy, env)
    shutil.rmtree(copy)
    return replace(suite, wall=copying.wall + suite.wall, cpu=copying.cpu + suite.cpu)


def size_row(files: int, lines: int, samples: Samples) -> dict[str, str]:
    return {
        "Files": f"{files:,}",
        "Diff lines": f"{lines:,}",
        "Baseline": f"{median_wall(samples.baseline):.2f} s",
        "verdiff": f"{median_wall(samples.verdiff):.2f} s",
        "Over baseline": f"{wall_ratio(samples.verdiff, samples.baseline):.2f}x",
        "Peak memory": f"{samples.peak_bytes() / 1e6:.0f} MB",
    }


def growth_row(step: str, growth: float, small: Samples, large: Samples) -> dict[str, str]:
    return {
        "Growth": step,
        "Size": f"{growth:.1f}x",
        "Baseline": f"{median_wall(large.baseline) / median_wall(small.baseline):.1f}x",
        "verdiff": f"{median_wall(large.verdiff) / median_wall(small.verdiff):.1f}x",
        "Peak memory": f"{large.peak_bytes() / small.peak_bytes():.1f}x",
    }


def print_results(results: dict[tuple[int, int], Samples], sizes: list[int], lengths: list[int]) -> None:
    harness.print_table([size_row(files, lines, samples) for (files, lines), samples in results.items()])
    by_files = [
        growth_row(
            f"{fewer:,} to {more:,} files, {lines:,} lines",
            more / fewer,
            results[fewer, lines],
            results[more, lines],
        )
        for lines in lengths
        for fewer, more in pairwise(sizes)
    ]
    by_lines = [
        growth_row(
            f"{fewer:,} to {more:,} lines, {files:,} files",
            more / fewer,
            results[files, fewer],
            results[files, more],
        )
        for files in sizes
        for fewer, more in pairwise(lengths)
    ]
    harness.print_table(by_files + by_lines)


def main(expect: Expectations) -> None:
    parser = harness.new_parser(__doc__)
    parser.add_argument("--files", nargs="+", type=positive, default=[5_000, 50_000], help="repository sizes")
    parser.add_argument("--lines", nargs="+", type=positive, default=[1_000, 10_000], help="diff sizes")
    parser.add_argument("--python", default="3.13", help="a version or a path (default: 3.13)")
    harness.add_timing_options(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    env = activated(runner_environment(find_interpreter(options.python)))

    sizes, lengths = sorted(set(options.files)), sorted(set(options.lines))
    diffs = {lines: generate_diff(lines) for lines in lengths}
    results = {(files, lines): Samples() for files in sizes for lines in lengths}
    with tempfile.TemporaryDirectory() as scratch:
        for files in sizes:
            progress(f"Generating {files:,} files")
            generate_repository(Path(scratch, str(files)), files, tested_modules=len(diffs[lengths[-1]]))
            # Leaves the bytecode that a checkout in use has.
            check(SUITE, Path(scratch, str(files)), env)
        for number in range(options.repeats):
            for (files, lines), samples in results.items():
                repository, cache = (
                    Path(scratch, str(files)),
                    Path(scratch, f"cache-{number}-{files}-{lines}"),
                )
                samples.baseline.append(run_baseline(repository, env))
                judgement = verdiff.verify(repository, env, "".join(diffs[lines]), cache, watch_memory=True)
                samples.verdiff.append(judgement.run)
                subject = f"{files:,} files, {lines:,} lines"
                progress(f"{subject}: {judgement} in {judgement.run.wall:.1f} s")
                expect.equal(subject, str(judgement), "SAFE")
    for (files, lines), samples in results.items():
        peak = samples.peak_bytes()
        expect.that(peak < MEMORY_LIMIT, f"{files:,} files, {lines:,} lines: {peak / 1e6:.0f} MB of memory")
    print_results(results, sizes, lengths)
    harness.print_conditions(options.repeats)


if __name__ == "__main__":
    harness.run_script(main)
