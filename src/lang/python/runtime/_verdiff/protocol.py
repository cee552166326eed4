"""The types of the plan that verdiff writes, and of the events that go back. docs/protocol.md explains them.

Only mypy reads this module, since importing `typing` would slow down every process of a run.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, TypedDict, Union

Outcome = Literal["notRun", "passed", "skipped", "expectedFailure", "failed", "uncollectable"]
TestKind = Literal["written", "derived"]
FailureKind = Literal["assertion", "notRaised", "crash"]
MutantOutcome = Literal["untried", "survived", "crashed", "killed"]
Ending = Literal["returned", "raised", "crashed", "rejected", "tooSlow", "hasEffects"]
ProbeKind = Literal[
    "load",
    "statement",
    "part",
    "ifTrue",
    "ifFalse",
    "caseMissed",
    "truthy",
    "falsy",
    "notFalse",
    "notTrue",
    "caughtNew",
    "completed",
    "crashed",
]


class Witness(TypedDict):
    """A test that could notice a mutant. It counts as hung after `limit` seconds."""

    file: str
    name: str | None
    limit: float


class Trial(TypedDict):
    """A mutant to try. Marking `slot` switches it on."""

    number: int
    slot: int
    witnesses: list[Witness]


class TestPlan(TypedDict):
    """`plan/tests.json`: which tests to run, in every language."""

    only: dict[str, list[str] | None] | None
    exclude: list[str]
    trustConfigured: bool
    listOnly: bool
    variables: list[str]
    mutants: list[Trial]
    follow: bool
    mayRetry: bool


class ChangedModule(TypedDict):
    """A module of which the tests might load another copy. `tail` is its path below its import root."""

    name: str
    file: str
    tail: str
    baseSize: int | None


class Redirect(TypedDict):
    """Imports that lead into `checkout` must go to `tree`."""

    checkout: str
    tree: str


class KeptBytecode(TypedDict):
    """For a file below `packages` that is missing, look below `folder` at its absolute path."""

    folder: str
    packages: list[str]


class Plan(TypedDict):
    """`plan/python.json`: what every Python process needs."""

    root: str
    files: dict[str, str]
    slots: int
    firstSwitch: int
    switchedOn: int | None
    coverage: bool
    traced: list[str]
    bytecode: KeptBytecode | None
    watched: list[str]
    modules: list[ChangedModule]
    dropped: list[str]
    templates: dict[str, str]
    packages: dict[str, list[str]]
    checks: bool
    recordsCalls: bool
    redirect: Redirect | None


class TemplatePlan(TypedDict):
    """Where the markers of one template go. A place is the number of tags before it, as text."""

    tagLines: list[int]
    loaded: list[int]
    gaps: dict[str, list[int]]
    elses: dict[str, list[int]]


class EditedTemplate(TypedDict):
    file: str
    base: str
    candidate: str
    isJinja: bool


class Checks(TypedDict):
    """`plan/python-checks.json`: what to ask the frameworks once the tests are over."""

    templates: list[EditedTemplate]
    alembicSettings: list[str]
    newMigrations: list[str]


class Span(TypedDict):
    """A place in a file, counted as `ast` counts."""

    line: int
    column: int
    endLine: int
    endColumn: int


class HandlerFacts(TypedDict, total=False):
    """A `caughtNew` probe has the names of the classes that its handler caught on the base."""

    known: list[str]


class Probe(HandlerFacts):
    slot: int
    kind: ProbeKind
    span: Span


class Mutant(TypedDict):
    """Wrong code for a span. With no `text`, the code stays and its value is altered."""

    slot: int
    isStatement: bool
    text: str | None
    span: Span


class FilePlan(TypedDict):
    """What to put into one file as it is compiled."""

    probes: list[Probe]
    mutants: list[Mutant]
    recorded: dict[str, int]


class WatchedFunction(TypedDict):
    file: str
    name: str
    audience: Literal["anyone", "outsiders", "nobody"]
    isChanged: bool
    leadsToTheChange: bool
    constants: list[object]


class CallPlan(TypedDict):
    """`plan/calls.json`: how to record the calls of the watched functions, in every language."""

    functions: list[WatchedFunction]
    triesNearby: bool
    secrets: list[str]


class Example(TypedDict):
    file: str
    name: str
    text: str


class Answer(TypedDict):
    call: str
    ending: Ending
    shown: str
    values: dict[str, str]
    changes: dict[str, str]
    private: str
    footing: str
    entered: list[int]
    example: Example | None


class Call(TypedDict):
    event: Literal["call"]
    function: int
    file: str
    test: str
    row: str | None
    input: dict[str, str]
    answer: Answer
    nearby: dict[str, Answer]
    unrecorded: int


class MissedNetwork(TypedDict):
    kind: Literal["network"]


class MissedPath(TypedDict):
    kind: Literal["path", "writingTo"]
    path: str


Withheld = Union[MissedNetwork, MissedPath]


class Failure(TypedDict):
    """Why a test failed, or a file did not load."""

    kind: FailureKind
    errorClass: str | None
    summary: str
    message: str
    withheld: Withheld | None


class ListedTest(TypedDict):
    file: str
    name: str | None
    row: str | None


class Begin(TypedDict):
    event: Literal["begin"]
    language: str
    runner: str
    signals: list[str]
    needed: dict[str, str]
    added: dict[str, str]
    noTestsCode: int | None
    member: str | None
    grain: Literal["test"] | None


class Found(TypedDict):
    event: Literal["found"]
    language: str
    tests: list[ListedTest]
    whole: bool
    leftOut: int


class Start(ListedTest):
    event: Literal["start"]
    id: str
    kind: TestKind


class Finish(TypedDict):
    event: Literal["finish"]
    outcome: Outcome
    seconds: float
    failure: Failure | None
    hits: Collection[int]
    asked: Collection[str]


class Outside(TypedDict):
    event: Literal["outside"]
    hits: Collection[int]
    asked: Collection[str]


class End(TypedDict):
    event: Literal["end"]


class Uncaught(TypedDict):
    event: Literal["uncaught"]
    file: str
    failure: Failure


class OtherCopy(TypedDict):
    event: Literal["otherCopy"]
    file: str
    path: str
    cure: str


class Opened(TypedDict):
    event: Literal["opened"]
    file: str
    by: str


class Loaded(TypedDict):
    event: Literal["loaded"]
    packages: list[str]


class BrokenTemplate(TypedDict):
    event: Literal["brokenTemplate"]
    file: str
    line: int | None
    engine: str
    message: str


class Schema(TypedDict):
    event: Literal["schema"]
    differences: list[str]
    failure: str | None
    modelFiles: Collection[str]
    generator: str
    idleSteps: dict[str, list[int]]


class Instrument(TypedDict):
    event: Literal["instrument"]
    name: str


class MutantTried(TypedDict):
    event: Literal["mutant"]
    number: int
    outcome: MutantOutcome


class Lasting(TypedDict):
    event: Literal["lasting"]
    hits: Collection[int]


class Opaque(TypedDict):
    event: Literal["opaque"]
    file: str | None
    name: str | None


class LeftBehind(TypedDict):
    event: Literal["leftBehind"]
    file: str
    name: str | None
    place: str


AboutTests = Union[Begin, Found, Start, Finish, Outside, End, Uncaught, MutantTried, Call]
AboutTheProject = Union[OtherCopy, Opened, Loaded, BrokenTemplate, Schema, Instrument]
Event = Union[AboutTests, AboutTheProject, Lasting, Opaque, LeftBehind]
