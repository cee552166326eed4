"""Calls a function with nearby inputs in a fork, so that the test goes on as if that had never happened."""

from __future__ import annotations

import gc
import inspect
import io
import marshal
import os
import random
import resource
import select
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from .. import record
from ..record import Real
from . import SEED, Current
from .effects import Forbidden, Guard, stack
from .effort import Ration
from .kinds import kind_of
from .leaves import MOST_ITEMS
from .observation import Observation, Running

if TYPE_CHECKING:
    from ..protocol import Answer, Ending
    from ..session import Test
    from .nearby import Input

SECONDS_FOR_A_CALL = 0.5
SECONDS_FOR_A_SEED = 2.0
SECONDS_FOR_A_PROCESS = 20.0
MORE_MEMORY = 1 << 30
# A made-up number may be taken for a file's descriptor, so the way back to the parent has a high one.
CHANNEL = 777


class Spent:
    seconds = 0.0


class TooSlow(BaseException):
    """Ends a nearby call that is over its time."""


def _give_up(*_: object) -> None:
    raise TooSlow


def _cut_off(writer: int) -> None:
    """Leaves the fork no way to reach the parent's files, connections or terminal."""
    os.dup2(writer, CHANNEL)
    nothing = Real.open(os.devnull, os.O_RDWR)
    for descriptor in {int(name) for name in os.listdir("/proc/self/fd")} - {CHANNEL, nothing}:
        os.dup2(nothing, descriptor)
    used = int(record.read("/proc/self/statm").split()[0]) * resource.getpagesize()
    with suppress(ValueError):
        resource.setrlimit(
            resource.RLIMIT_AS, (used + MORE_MEMORY, resource.getrlimit(resource.RLIMIT_AS)[1])
        )
    signal.signal(signal.SIGALRM, _give_up)
    sys.setprofile(None)
    # A collection would touch, and so copy, every page of the parent's.
    gc.disable()
    sys.dont_write_bytecode = True
    record.Events.muted = Guard.is_on = True
    stack.calls.clear()
    if "asyncio" in sys.modules:
        sys.modules["asyncio"]._set_running_loop(None)


async def _awaited(observation: Observation, result: Any) -> Any:
    if not inspect.isasyncgen(result):
        return await result
    observation.yielded = []
    async for item in result:
        observation.note_yield(item)
        if len(observation.yielded) == MOST_ITEMS:
            break
    return None


def _run_to_its_end(observation: Observation, varied: Input) -> Any:
    result = observation.function(*varied.args, **varied.kwargs)
    if inspect.iscoroutine(result) or inspect.isasyncgen(result):
        import asyncio

        return asyncio.new_event_loop().run_until_complete(_awaited(observation, result))
    if kind_of(result).is_iterator:
        observation.yielded = []
        for item in islice(result, MOST_ITEMS):
            observation.note_yield(item)
    return result


def _broken_off(ending: Ending) -> Answer:
    return {
        "call": "",
        "ending": ending,
        "shown": "",
        "values": {},
        "changes": {},
        "private": "",
        "footing": "",
        "entered": [],
        "example": None,
    }


def _state_of_its_module(seed: Observation) -> list[object]:
    """Changes when a counter moves, or a registry grows. The versions may not make the same calls before."""
    return [
        value if type(value) is int else len(value)
        for value in seed.function.__globals__.values()
        if type(value) is int or type(value) in (dict, list, set, defaultdict)
    ]


def _try_one(test: Test, seed: Observation, varied: Input) -> tuple[Answer, bool]:
    """The answer, and whether the fork is still as it was."""
    random.seed(SEED)
    Guard.was_tripped = False
    module_before = _state_of_its_module(seed)
    try:
        signal.setitimer(signal.ITIMER_REAL, SECONDS_FOR_A_CALL)
        observation = Observation(seed.number, seed.function, varied.args, varied.kwargs, closely=True)
        try:
            with Running(seed.number, observation):
                result = _run_to_its_end(observation, varied)
        except (Exception, SystemExit) as error:
            observation.settle(error=error)
        else:
            observation.settle(result)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except TooSlow:
        return _broken_off("tooSlow"), False
    except Forbidden:
        return _broken_off("hasEffects"), False
    if Guard.was_tripped:
        return _broken_off("hasEffects"), False
    # A closure keeps its state, and an iterator its place, where no leaf shows it.
    hides_state = (
        bool(seed.function.__closure__) and "<locals>" in seed.function.__qualname__
    ) or "<iterator>" in observation.before.public.values()
    has_left_state = observation.has_changed_its_input() or _state_of_its_module(seed) != module_before
    return observation.answer(test), not (hides_state or has_left_state)


def _in_fork(test: Test, seed: Observation, inputs: Iterator[Input], deadline: float) -> list[Any]:
    """Labels and answers, until an input spoils the fork. None marks the end."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            _cut_off(writer)
            with open(CHANNEL, "wb", buffering=0) as channel:
                # An input is derived before any call can change what it is derived from.
                for varied in list(inputs):
                    answer, is_intact = _try_one(test, seed, varied)
                    channel.write(marshal.dumps((varied.label, dict(answer))))
                    if not is_intact or Real.clock() > deadline:
                        break
                else:
                    channel.write(marshal.dumps(None))
        finally:
            os._exit(0)
    Real.close(writer)
    chunks = []
    while select.select([reader], [], [], SECONDS_FOR_A_SEED)[0] and (chunk := Real.read(reader, 1 << 16)):
        chunks.append(chunk)
    os.kill(child, signal.SIGKILL)
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
    Real.close(reader)
    return _records(b"".join(chunks))


def _records(written: bytes) -> list[Any]:
    stream, found = io.BytesIO(written), []
    with suppress(EOFError, ValueError):
        while True:
            found.append(marshal.load(stream))
    return found


def try_all(test: Test, seed: Observation, inputs: Iterator[Input]) -> dict[str, Answer]:
    """The answers in which a changed function ran, by label. The parent never reads from `inputs`."""
    started = Real.clock()
    deadline = started + min(SECONDS_FOR_A_SEED, SECONDS_FOR_A_PROCESS - Spent.seconds)
    answers: list[Any] = []
    ration = Ration(seed.number, len(seed.before.public))
    while Real.clock() < deadline and None not in answers and (allowed := ration.inputs(len(answers))) > 0:
        more = _in_fork(test, seed, islice(inputs, len(answers), len(answers) + allowed), deadline)
        ration.charge_a_fork(len(more), sum(len(answer["values"]) for _, answer in filter(None, more)))
        answers += more or [None]
    Spent.seconds += Real.clock() - started
    return {
        label: answer
        for label, answer in filter(None, answers)
        if answer["entered"] or not answer["call"] or Current.has_met_the_change
    }
