"""These check each value, and find it already computed."""

import json
import subprocess
import sys

from freight import fees, stores


def test_memoized():
    assert len(stores.tabled()) == 2
    assert stores.memoized() == [41, 62]


def test_tabled():
    assert stores.tabled() == [42, 61]


def test_per_object():
    assert len(stores.tabled()) == 2
    assert stores.TARIFF.own == [43, 60]


def test_per_class():
    assert stores.Tariff.common() == [44, 59]


def test_enclosed():
    assert stores.enclosed() == [45, 58]


def test_in_session(request):
    assert len(stores.tabled()) == 2
    assert request.getfixturevalue("session_fees") == [46, 57]


def test_at_load():
    assert stores.at_load() == [48, 55]


def test_on_disk():
    assert stores.on_disk() == [49, 54]


def test_in_variable():
    assert stores.in_variable() == [50, 53]


def test_in_fixture_value(tariff):
    assert len(stores.tabled()) == 2
    assert tariff.shared == [53, 50]


def test_in_thread():
    assert stores.in_thread() == [54, 49]


def test_registered():
    assert stores.registered() == [51, 52]


def test_module_fees_are_two(module_fees):
    assert len(module_fees) == 2


def test_in_module(module_fees):
    assert module_fees == [47, 56]


def test_a_child_fee_is_positive():
    assert min(fees.in_child(20), fees.in_child(21)) > 0


def test_in_child():
    # Without the `site` module, no instrument starts in the child.
    code = "from freight import fees; print([fees.in_child(20), fees.in_child(21)])"
    assert len(stores.tabled()) == 2
    assert json.loads(subprocess.check_output([sys.executable, "-S", "-B", "-c", code])) == [52, 51]


def test_zones():
    assert stores.zones() == {"near": 4, "far": 9, "abroad": 25}


def test_direct():
    assert [fees.direct(20), fees.direct(21)] == [55, 48]
