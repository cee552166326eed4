"""Says why a test failed, from the error object where there is one."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import Failure, FailureKind, Withheld

MESSAGE_LIMIT = 4000
NO_NETWORK = (errno.ECONNREFUSED, errno.ENETUNREACH)


def of_test(message: str, error: BaseException | None = None, kind: FailureKind = "crash") -> Failure:
    """A test's failure. Runners start its message with the error."""
    message = message[-MESSAGE_LIMIT:]
    lines = [line for line in message.split("\n") if line.strip()]
    return {
        "kind": kind,
        "errorClass": None if error is None else type(error).__name__,
        "summary": lines[0] if lines else message,
        "message": message,
        "withheld": next(filter(None, map(_withheld, _with_causes(error))), None),
    }


def of_loading(message: str, error: BaseException | None = None, kind: FailureKind = "crash") -> Failure:
    """A file's failure to load. Its message is a traceback, which ends with the error."""
    failure = of_test(message, error, kind)
    failure["summary"] = failure["message"].rstrip().rpartition("\n")[2]
    return failure


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and all that led to it. Libraries wrap the system's errors in their own."""
    waiting = [error]
    seen: set[int] = set()
    while waiting:
        current = waiting.pop(0)
        if not isinstance(current, BaseException) or id(current) in seen:
            continue
        seen.add(id(current))
        yield current
        waiting += [current.__cause__, current.__context__]
        if sys.version_info >= (3, 11) and isinstance(current, BaseExceptionGroup):  # noqa: F821
            waiting += current.exceptions


def _withheld(error: BaseException) -> Withheld | None:
    if not isinstance(error, OSError):
        return None
    # `socket.gaierror` is known by its name, since importing `socket` would show in the tests' process.
    if error.errno in NO_NETWORK or type(error).__name__ == "gaierror":
        return {"kind": "network"}
    if not isinstance(error.filename, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(error.filename)
    if not os.path.isabs(path):
        return None
    if error.errno == errno.EROFS:
        return {"kind": "writingTo", "path": path}
    if error.errno == errno.ENOENT:
        return {"kind": "path", "path": path}
    return None
