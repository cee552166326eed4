from _pytest.runner import runtestprotocol


def pytest_runtest_protocol(item, nextitem):
    """Tries a failing test once more, and reports only the last try."""
    reports = runtestprotocol(item, nextitem=nextitem, log=False)
    if any(report.failed for report in reports):
        item._initrequest()
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True
