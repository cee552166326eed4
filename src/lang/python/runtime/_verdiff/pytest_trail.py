"""The pytest plugin that tells `trail` of shared fixtures. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from . import trail


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    if fixturedef.scope == "function":
        yield
        return
    # Finalizers run last first, so these two enclose the fixture's own.
    fixturedef.addfinalizer(lambda: trail.end_fixture(fixturedef, fixturedef.argname, None))
    trail.begin_fixture()
    outcome = yield
    trail.end_fixture(fixturedef, fixturedef.argname, None if outcome.excinfo else outcome.get_result())
    fixturedef.addfinalizer(trail.begin_fixture)
