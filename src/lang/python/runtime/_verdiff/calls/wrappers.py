"""Stands in for a watched function. The stand-in is of the same kind: plain, a generator, or asynchronous."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from .. import record
from . import Current, effects, forks, nearby, plan
from .effects import Guard, stack
from .observation import Observation, Running

# In one test, for one function.
MOST_LOOKED_AT = 12
MOST_EXPLORED = 2

effects.install()


class Busy:
    # Taking a value apart may call a watched function, which is then no call of the test's.
    is_looking = False


def _is_from_outside(function: types.FunctionType) -> bool:
    """A closure may be handed to anyone. A private name is the project's own to call as it likes."""
    if stack.calls or "<locals>" in function.__qualname__:
        return not stack.calls
    caller = record.relative(sys._getframe(3).f_code.co_filename)
    return not caller or (Current.test is not None and caller == Current.test.file)


def _begin(
    number: int, function: types.FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Running:
    planned = plan["functions"][number]
    is_seen = planned["audience"] == "anyone" or (
        planned["audience"] == "outsiders" and _is_from_outside(function)
    )
    may_matter = planned["leadsToTheChange"] or Current.has_met_the_change or function.__name__ == "__init__"
    if Current.test is None or Guard.is_on or Busy.is_looking or not (is_seen and may_matter):
        return Running(number, None)
    Current.looked_at[number] += 1
    if Current.looked_at[number] > MOST_LOOKED_AT:
        return Running(number, None)
    Busy.is_looking = True
    try:
        observation = Observation(number, function, args, kwargs)
        Current.observations.append(observation)
        may_explore = plan["triesNearby"] and planned["leadsToTheChange"]
        if may_explore and Current.explored[number] < MOST_EXPLORED and nearby.is_novel(observation):
            Current.explored[number] += 1
            observation.nearby = forks.try_all(
                Current.test, observation, nearby.inputs(observation, args, kwargs)
            )
        nearby.remember(observation, args, kwargs)
    finally:
        Busy.is_looking = False
    return Running(number, observation)


def watch(number: int) -> Callable[[types.FunctionType], Any]:
    def wrap(function: types.FunctionType) -> Any:
        def plain(*args: Any, **kwargs: Any) -> Any:
            running = _begin(number, function, args, kwargs)
            try:
                with running:
                    result = function(*args, **kwargs)
            except Exception as error:
                running.settle(error=error)
                raise
            running.settle(result)
            return result

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            running = _begin(number, function, args, kwargs)
            if running.observation is not None:
                running.observation.yielded = []
            try:
                result = yield from running.steps(function(*args, **kwargs), yields=True)
            except Exception as error:
                running.settle(error=error)
                raise
            running.settle()
            return result

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            running = _begin(number, function, args, kwargs)
            try:
                result = await running.steps(function(*args, **kwargs))
            except Exception as error:
                running.settle(error=error)
                raise
            running.settle(result)
            return result

        async def asynchronous_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            running, inner = _begin(number, function, args, kwargs), function(*args, **kwargs)
            if running.observation is not None:
                running.observation.yielded = []
            step = inner.asend(None)
            while True:
                try:
                    item = await running.steps(step)
                except StopAsyncIteration:
                    running.settle()
                    return
                except Exception as error:
                    running.settle(error=error)
                    raise
                if running.observation is not None:
                    running.observation.note_yield(item)
                try:
                    step = inner.asend((yield item))
                except GeneratorExit:
                    await inner.aclose()
                    raise
                except BaseException as error:
                    step = inner.athrow(error)

        kinds: list[tuple[Callable[[Any], bool], Any]] = [
            (inspect.isgeneratorfunction, generator),
            (inspect.iscoroutinefunction, coroutine),
            (inspect.isasyncgenfunction, asynchronous_generator),
        ]
        return functools.wraps(function)(next((kind for fits, kind in kinds if fits(function)), plain))

    return wrap
