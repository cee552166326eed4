"""One call of a watched function: what it got, and how it answered."""

from __future__ import annotations

import dis
import sys
import types
import zlib
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from . import Current, effort, examples, plan
from .effects import Chance, Effects, Looking, NotedOutput, profile, stack
from .kinds import is_a, kind_of
from .leaves import MOST_ITEMS, MOST_LEAVES, Leaves
from .texts import show

if TYPE_CHECKING:
    from ..protocol import Answer, Ending
    from ..session import Test

FEWEST_LEAVES_OF_AN_ITEM = 12
RAISE = dis.opmap["RAISE_VARARGS"]
ILL_TYPED = (TypeError, AttributeError, AssertionError, NotImplementedError, RecursionError, MemoryError)


def parameters(function: types.FunctionType) -> tuple[str, ...]:
    """The names that may be given by position."""
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def has_owner(function: types.FunctionType) -> bool:
    return parameters(function)[:1] in (("self",), ("cls",))


def _ending_of(error: BaseException) -> Ending:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    is_deliberate = trace is not None and trace.tb_frame.f_code.co_code[trace.tb_lasti] == RAISE
    if is_a(error, *ILL_TYPED):
        return "rejected"
    if is_deliberate:
        return "raised"
    return "crashed" if is_a(error, ValueError) else "rejected"


class Observation:
    def __init__(
        self,
        number: int,
        function: types.FunctionType,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        closely: bool = False,
    ) -> None:
        self.number, self.function, self.closely = number, function, closely
        owners = int(has_owner(function) and bool(args))
        self.owner = args[0] if owners else None
        # Paths go by position, since the two versions may name their parameters differently.
        self.arguments = {f"args[{place}]": value for place, value in enumerate(args[owners:])}
        self.arguments |= {f"kwargs[{name!r}]": value for name, value in kwargs.items()}
        self.effects = Effects(self.arguments)
        self.arguments |= {"self": args[0]} if owners else {}
        self.sentinels = {
            id(value): name for name, value in function.__globals__.items() if type(value) is object
        }
        self.before = Leaves(self.arguments, sentinels=self.sentinels)
        # Only a fork must know whether a call has changed it.
        self.private_before = self.before.private() if closely else {}
        self.call = self.written(args[owners:], kwargs)
        self.script = examples.script(function, self.owner, args[owners:], kwargs)
        self.follows_the_change = Current.has_met_the_change
        self.chance = Chance.position()
        self.entered: set[int] = set()
        self.yielded: list[Any] | None = None
        self.nearby: dict[str, Answer] = {}
        self.settled: Answer | None = None

    def written(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        names = parameters(self.function)[has_owner(self.function) :]
        is_named = not self.function.__code__.co_posonlyargcount and len(args) <= len(names)
        given = [
            f"{names[place]}={show(value, 1)}" if is_named else show(value, 1)
            for place, value in enumerate(args)
        ]
        given += [f"{name}={show(value, 1)}" for name, value in kwargs.items()]
        name = self.function.__name__
        if self.owner is None:
            return f"{name}({', '.join(given)})"
        owner = type(self.owner).__name__ if name == "__init__" else f"{show(self.owner, 1)}.{name}"
        return f"{owner}({', '.join(given)})"

    def may_show_what_was_left(self) -> bool:
        """Whether it is a method's, and changed code may have left something in its object."""
        return self.follows_the_change and self.owner is not None and self.function.__name__ != "__init__"

    def is_of_interest(self) -> bool:
        return bool(self.entered) or self.follows_the_change

    def note_yield(self, item: object) -> None:
        self.yielded = self.yielded or []
        if len(self.yielded) < MOST_ITEMS:
            # What is yielded may be changed afterwards, so it is taken apart at once.
            room = max(MOST_LEAVES - sum(map(len, self.yielded)), FEWEST_LEAVES_OF_AN_ITEM)
            leaves = Leaves({"": item}, sentinels=self.sentinels, most=room).public
            self.yielded.append(leaves | {"shown": show(item, 1)})

    def settle(self, result: object = None, error: BaseException | None = None) -> None:
        ending = "returned" if error is None else _ending_of(error)
        if error is not None and ending == "raised":
            values = Leaves({"error": error}, closely=self.closely, sentinels=self.sentinels).public
        elif error is not None:
            # The wording of such an error names variables, which a change may rename.
            values = {"error": f"<{type(error).__name__}>"}
        elif self.yielded is not None:
            values = {"result": "<iterator>", "len(list(result))": str(len(self.yielded))}
        else:
            values = Leaves({"result": result}, closely=self.closely, sentinels=self.sentinels).public
        shown = show(result if error is None else error)
        if self.yielded is not None:
            items = [leaves.pop("shown") for leaves in self.yielded]
            shown = (
                shown
                if error
                else f"<iterator of {', '.join(items[:6] + ['…'] * (len(items) > 6)) or 'nothing'}>"
            )
            for place, leaves in enumerate(self.yielded):
                values |= {f"list(result)[{place}]{path}": text for path, text in leaves.items()}
        self.after = Leaves(self.arguments, sentinels=self.sentinels)
        self.private_after = self.after.private()
        after = Leaves(self.arguments, closely=True, sentinels=self.sentinels) if self.closely else self.after
        changes = self.effects.as_leaves()
        for path, text in after.public.items():
            # What only a closer look shows has no earlier state to be told from.
            if self.before.public.get(path) in (None, "<not read>"):
                values[path] = text
            elif self.before.public[path] != text:
                changes[path] = text
        self.check = self.script and examples.check(result, error, self.yielded, {**values, **changes})
        self.settled = {
            "call": self.call,
            "ending": ending,
            "shown": shown,
            "values": values,
            "changes": changes,
            "private": f"{zlib.crc32(repr(sorted(self.private_after.items())).encode()):x}",
            "footing": self.footing(result),
            "entered": [],
            "example": None,
        }
        if error is None and self.function.__name__ == "__init__":
            examples.remember(self.owner, self.script)

    def footing(self, result: object) -> str:
        """A lazy result has not had its effects yet. Chance gives the same only if it is asked alike."""
        is_lazy = self.yielded is None and (kind_of(result).is_iterator or is_a(result, types.CoroutineType))
        (start, before), (end, after) = self.chance, Chance.position()
        drawn = "" if start == end else hash((start, end, after - before))
        return f"{'lazy' * is_lazy}{drawn}"

    def answer(self, test: Test) -> Answer:
        """A generator that was not used up has given all that it will by now."""
        if self.settled is None:
            self.settle()
        assert self.settled is not None
        self.settled["entered"] = sorted(self.entered)
        if self.script and self.check:
            self.settled["example"] = examples.written(test, self.function, self.script, self.check)
        return self.settled

    def parts(self) -> int:
        """How many were looked at, in the input and in the answer."""
        return len(self.before.public) + len(self.settled["values"] if self.settled else ())

    def has_changed_its_input(self) -> bool:
        return (self.before.public, self.private_before) != (self.after.public, self.private_after)


def note_entry(number: int) -> None:
    if plan["functions"][number]["isChanged"]:
        Current.has_met_the_change = True
        for call in stack.calls:
            if call is not None:
                call.entered.add(number)


class Running:
    """Puts a call on the stack while it runs. `observation` is None if it is not recorded."""

    def __init__(self, number: int, observation: Observation | None) -> None:
        self.number, self.observation = number, observation

    def __enter__(self) -> None:
        stack.calls.append(self.observation)
        note_entry(self.number)
        has_callbacks = self.observation is not None and bool(self.observation.effects.callbacks)
        self.profiles = has_callbacks and sys.getprofile() is None
        if self.profiles:
            sys.setprofile(profile)
        self.output = None
        if self.observation is not None and sys.stdout is not None and not is_a(sys.stdout, NotedOutput):
            sys.stdout = self.output = NotedOutput(sys.stdout)

    def __exit__(self, *_: object) -> None:
        if self.profiles:
            sys.setprofile(None)
        if self.output is not None and sys.stdout is self.output:
            sys.stdout = self.output.stream
        stack.calls.pop()

    def settle(self, result: object = None, error: BaseException | None = None) -> None:
        if self.observation is not None and self.observation.settled is None:
            with Looking():
                self.observation.settle(result, error)
            effort.allowance(self.number).charge(self.number, self.observation.parts())

    @types.coroutine
    def steps(self, inner: Any, *, yields: bool = False) -> Generator[Any, Any, Any]:
        """Drives a generator or a coroutine as `yield from` does, with each step on the stack."""
        step, given = inner.send, None
        while True:
            try:
                with self:
                    item = step(given)
            except StopIteration as stop:
                return stop.value
            if yields and self.observation is not None:
                self.observation.note_yield(item)
            try:
                step, given = inner.send, (yield item)
            except GeneratorExit:
                inner.close()
                raise
            except BaseException as error:
                step, given = inner.throw, error
