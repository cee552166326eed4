import asyncio
import multiprocessing
import subprocess
import sys
import threading

import pytest

from depot import ways

ways.imported(1)


def test_thread():
    thread = threading.Thread(target=ways.thread, args=[1])
    thread.start()
    thread.join()


def test_task():
    async def work():
        await asyncio.sleep(0)
        return ways.task(1)

    assert asyncio.run(work()) == 2


@pytest.mark.parametrize("name, flags, env", [("child", [], None), ("bare_child", [], {}), ("isolated_child", ["-I"], {})])
def test_child(name, flags, env):
    code = f"import sys; sys.path.insert(0, '.'); from depot import ways; sys.exit(ways.{name}(2))"
    assert subprocess.run([sys.executable, *flags, "-c", code], env=env).returncode == 4


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pool(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(getattr(ways, method), [3]) == 6


@pytest.fixture(scope="module")
def shared():
    yield ways.set_up(1)
    ways.shared_tear_down(1)


@pytest.fixture(scope="module")
def wasted():
    yield
    ways.tear_down_of_skipped(1)


@pytest.fixture
def own():
    yield
    ways.tear_down(1)


def test_first_user_skips(shared, wasted):
    ways.skipped(1)
    pytest.skip("not today")


@pytest.mark.xfail
def test_known_to_fail():
    assert ways.expected_to_fail(1) == 0


def test_second_user(shared, own):
    assert shared == 2


def test_last_skips():
    pytest.skip("not today")
