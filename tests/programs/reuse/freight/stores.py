import functools
import json
import os
import threading
from pathlib import Path

from . import fees

WEIGHTS = (20, 21)
TABLE = {}
REGISTRY = []
LOCAL = threading.local()


@functools.cache
def memoized():
    return [fees.memoized(weight) for weight in WEIGHTS]


def tabled():
    if "fees" not in TABLE:
        TABLE["fees"] = [fees.tabled(weight) for weight in WEIGHTS]
    return TABLE["fees"]


class Tariff:
    known = None

    @functools.cached_property
    def own(self):
        return [fees.per_object(weight) for weight in WEIGHTS]

    @functools.cached_property
    def shared(self):
        return [fees.in_fixture_value(weight) for weight in WEIGHTS]

    @classmethod
    def common(cls):
        if cls.known is None:
            cls.known = [fees.per_class(weight) for weight in WEIGHTS]
        return cls.known


TARIFF = Tariff()


def _enclosing():
    known = None

    def enclosed():
        nonlocal known
        if known is None:
            known = [fees.enclosed(weight) for weight in WEIGHTS]
        return known

    return enclosed


enclosed = _enclosing()


def at_load():
    from . import late

    return late.FEES


def on_disk():
    path = Path(__file__).with_name("fees.kept")
    if not path.exists():
        path.write_text(json.dumps([fees.on_disk(weight) for weight in WEIGHTS]))
    return json.loads(path.read_text())


def in_variable():
    if "FREIGHT_FEES" not in os.environ:
        os.environ["FREIGHT_FEES"] = json.dumps([fees.in_variable(weight) for weight in WEIGHTS])
    return json.loads(os.environ["FREIGHT_FEES"])


def in_thread():
    if not hasattr(LOCAL, "fees"):
        LOCAL.fees = [fees.in_thread(weight) for weight in WEIGHTS]
    return LOCAL.fees


def register():
    REGISTRY.extend(fees.registered(weight) for weight in WEIGHTS)


def registered():
    return list(REGISTRY)


@functools.cache
def zones():
    return json.loads(Path(__file__).with_name("zones.json").read_text())
