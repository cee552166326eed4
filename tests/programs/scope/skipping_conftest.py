import pytest


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.name == "test_take" or (config.option.quick and "slow" in item.keywords):
            item.add_marker(pytest.mark.skip)
