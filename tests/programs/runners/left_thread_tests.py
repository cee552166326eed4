import threading
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest

from depot import ways

go, left, pool = threading.Event(), [], ThreadPoolExecutor(1)


def leave(way):
    left.append(threading.Thread(target=lambda: go.wait() and way(1), daemon=True))
    left[-1].start()


@pytest.fixture(scope="module")
def server():
    asked, answers = Queue(), Queue()
    threading.Thread(target=lambda: answers.put(ways.shared_fixture(asked.get())), daemon=True).start()
    return lambda n: asked.put(n) or answers.get()


@pytest.mark.xfail
def test_fails(server):
    leave(ways.by_failure)
    assert pool.submit(bool).result()


def test_skips():
    leave(ways.by_skip)
    pytest.skip()


def test_passes(server):
    go.set()
    for thread in left:
        thread.join()
    assert ways.next_test(1) == server(1) == pool.submit(ways.pool, 1).result()
