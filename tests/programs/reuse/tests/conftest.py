import pytest
from freight import fees, stores


@pytest.fixture(scope="session")
def session_fees():
    return [fees.in_session(weight) for weight in stores.WEIGHTS]


@pytest.fixture(scope="module")
def module_fees():
    return [fees.in_module(weight) for weight in stores.WEIGHTS]


@pytest.fixture(scope="session")
def tariff():
    return stores.Tariff()
