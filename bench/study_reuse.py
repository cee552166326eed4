#!/usr/bin/env python3
"""Plants bugs that the whole suite catches, and checks that `--reuse` calls none of them SAFE.

Bugs are drawn from one seed until enough of them fail the plain suite. Besides real projects there is
`freight`, the project in `tests/programs/reuse`, whose strict tests get their values through caches, shared
fixtures and a data file. Each project's base is put into the cache first. Then harmless rewrites show how
often passes are carried over, and why not.
"""

from __future__ import annotations

import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import alterations
import real_js_projects
import study_subjects
from alterations import Alteration
from environments import REPOSITORY, activated, find_interpreter, runner_environment
from harness import Expectations, new_parser, positive, print_table, run_script
from processes import commit_all, git, progress
from study import Study
from study_subjects import PythonSubject, Subject
from verdiff import Judgement, Verdiff

FREIGHT = "freight"
DEFAULT_PROJECTS = [FREIGHT, "itsdangerous", "schema", "isodate"]


def prepare_freight(python: str, folder: Path) -> Subject:
    shutil.copytree(REPOSITORY / "tests/programs/reuse", folder, ignore=shutil.ignore_patterns("__pycache__"))
    commit_all(folder, FREIGHT)
    env = activated(runner_environment(find_interpreter(python))) | {"PYTHONDONTWRITEBYTECODE": "1"}
    return PythonSubject(FREIGHT, FREIGHT, folder, env)


def bugs_in_data(subject: Subject) -> Iterator[Alteration]:
    for file in subject.files("*.json"):
        text = (subject.folder / file).read_text()
        for number in re.finditer(r"\d+", text):
            altered = f"{text[: number.start()]}{int(number[0]) + 1}{text[number.end() :]}"
            yield Alteration("wrong_datum", file, text.count("\n", 0, number.start()) + 1, altered)


def judge(study: Study, diff: str) -> Judgement:
    subject = study.subject
    options = ("--reuse", "--timeout", str(subject.seconds), "--test-cmd", subject.test_command)
    return study.verdiff.verify(subject.folder, subject.env, diff, study.out, *options)


def diff_of(study: Study, alteration: Alteration) -> str:
    with study.altered(alteration) as diff:
        return diff


def caught_by_the_suite(study: Study) -> Iterator[str]:
    """The diffs of the bugs with which the plain suite fails."""
    makers = list(study.subject.places(alterations.BUGS_LIKE_MUTANTS + alterations.OTHER_BUGS))
    random.Random(study.seed).shuffle(makers)
    for bug in chain(bugs_in_data(study.subject), filter(None, (make() for make in makers))):
        with study.altered(bug) as diff:
            is_caught = not study.subject.passes_its_suite()
        git(study.subject.folder, "clean", "-fxq", "--", "*.kept")
        if is_caught:
            yield diff


def why_whole(judgement: Judgement) -> str:
    """The reason that no pass was carried over, without its names."""
    reasons = (note.partition("because ")[2] for note in judgement.report["notes"] if "--reuse" in note)
    return re.sub(
        r"^\S+::.*? (may leave something behind|executes other code).*", r"a test \1", next(reasons, "")
    )


def row(study: Study, bugs: int, rewrites: int, expect: Expectations) -> dict[str, str]:
    name = study.subject.name
    same = [diff_of(study, rewrite) for rewrite in study.draw(alterations.REWRITES, rewrites + 1)]
    judge(study, same.pop())
    verdicts: Counter[str] = Counter()
    from_part = 0
    for diff in islice(caught_by_the_suite(study), bugs):
        judgement = judge(study, diff)
        progress(f"{name} {judgement} {judgement.profile()}")
        expect.that(judgement.verdict != "SAFE", f"{name}: SAFE, though the suite fails with\n{diff}")
        verdicts[judgement.verdict] += 1
        from_part += "carriedOver" in judgement.report["tests"]
    harmless = [judge(study, diff) for diff in same]
    progress(f"{name}: whole runs of rewrites: {Counter(filter(None, map(why_whole, harmless)))}")
    carrying = sum("carriedOver" in judgement.report["tests"] for judgement in harmless)
    return {
        "Project": name,
        "Bugs": str(verdicts.total()),
        **{verdict: str(verdicts[verdict]) for verdict in ("SAFE", "UNPROVEN", "UNSAFE")},
        "Without the whole suite": str(from_part),
        "Rewrites with passes carried over": f"{carrying} of {len(harmless)}",
    }


def main(expect: Expectations) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--verdiff", metavar="PATH", help="the binary (default: build this checkout)")
    names = [FREIGHT, *study_subjects.NAMES]
    parser.add_argument(
        "--projects", nargs="+", choices=names, default=DEFAULT_PROJECTS, help="default: %(default)s"
    )
    parser.add_argument("--python", default="3.13", help="a version or a path (default: 3.13)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bugs", type=positive, default=130, help="in each project, at most")
    parser.add_argument("--rewrites", type=positive, default=10, help="in each project")
    real_js_projects.add_mirror_option(parser)
    options = parser.parse_args()
    verdiff = Verdiff.find(options.verdiff)
    rows = []
    for name in options.projects:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "source")
            if name == FREIGHT:
                subject = prepare_freight(options.python, folder)
            else:
                subject = study_subjects.prepare(name, options.python, options.mirror, folder)
            study = Study(subject, verdiff, Path(scratch, "cache"), options.seed)
            rows.append(row(study, options.bugs, options.rewrites, expect))
    print_table(rows)


if __name__ == "__main__":
    run_script(main)
