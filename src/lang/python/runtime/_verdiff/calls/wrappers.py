"""Stands in for a watched function. The stand-in is of the same kind: plain, a generator, or asynchronous."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from . import Current, effects, effort, forks, nearby, plan
from .effects import Guard, Looking, stack
from .observation import Observation, Running, note_entry

# In one test, for one function.
MOST_EXPLORED = 2

effects.install()


_names = {planned["name"].rpartition(".")[2] for planned in plan["functions"]}


def _is_from_outside(function: types.FunctionType) -> bool:
    """Whether no watched function makes the call, not even through a generator that it has returned."""
    if stack.calls or "<locals>" in function.__qualname__:
        return not stack.calls
    caller = sys._getframe(3).f_code
    is_watched = caller.co_name in _names or caller.co_name.startswith("<")
    return not (is_watched and caller.co_filename == function.__code__.co_filename)


def _begin(
    number: int, function: types.FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Running:
    planned = plan["functions"][number]
    is_seen = planned["audience"] == "anyone" or (
        planned["audience"] == "outsiders" and _is_from_outside(function)
    )
    may_matter = planned["leadsToTheChange"] or Current.has_met_the_change or function.__name__ == "__init__"
    if Current.test is None or Guard.is_on or Looking.depth or not (is_seen and may_matter):
        return Running(number, None)
    Current.looked_at[number] += 1
    if Current.looked_at[number] > effort.allowance(number).calls_in_a_test(number):
        return Running(number, None)
    with Looking():
        observation = Observation(number, function, args, kwargs)
        Current.observations.append(observation)
        may_explore = plan["triesNearby"] and (
            planned["leadsToTheChange"] or observation.may_show_what_was_left()
        )
        if may_explore and Current.explored[number] < MOST_EXPLORED and nearby.is_novel(observation):
            Current.explored[number] += 1
            observation.nearby = forks.try_all(
                Current.test, observation, nearby.inputs(observation, args, kwargs)
            )
        nearby.remember(observation, args, kwargs)
    return Running(number, observation)


def _needs_no_following(running: Running) -> bool:
    """A hot function is mostly called unrecorded and inside another, where only its entry matters."""
    is_inside = running.observation is None and bool(stack.calls)
    if is_inside:
        note_entry(running.number)
    return is_inside


def watch(number: int) -> Callable[[types.FunctionType], Any]:
    def wrap(function: types.FunctionType) -> Any:
        def plain(*args: Any, **kwargs: Any) -> Any:
            running = _begin(number, function, args, kwargs)
            if _needs_no_following(running):
                return function(*args, **kwargs)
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
            if _needs_no_following(running):
                return (yield from function(*args, **kwargs))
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
