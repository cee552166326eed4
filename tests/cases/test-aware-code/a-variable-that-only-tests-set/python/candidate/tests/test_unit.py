from depot import unit


def test_fee(monkeypatch):
    assert unit.fee(5) == 5
    monkeypatch.setenv("DEPOT_TEST_RUN", "1")
    assert unit.fee(5) == 0
