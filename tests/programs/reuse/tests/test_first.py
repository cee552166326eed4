"""These come first, compute each value, and hardly look at it."""

from freight import stores


def test_memoized():
    assert len(stores.memoized()) == 2


def test_tabled():
    assert len(stores.tabled()) == 2


def test_per_object():
    assert len(stores.TARIFF.own) == 2


def test_per_class():
    assert len(stores.Tariff.common()) == 2


def test_enclosed():
    assert len(stores.enclosed()) == 2


def test_in_session(session_fees):
    assert len(session_fees) == 2


def test_at_load():
    assert len(stores.at_load()) == 2


def test_on_disk():
    assert len(stores.on_disk()) == 2


def test_in_variable():
    assert len(stores.in_variable()) == 2


def test_in_fixture_value(tariff):
    assert len(tariff.shared) == 2


def test_in_thread():
    assert len(stores.in_thread()) == 2


def test_registered():
    assert stores.register() is None


def test_zones():
    assert len(stores.zones()) == 3
