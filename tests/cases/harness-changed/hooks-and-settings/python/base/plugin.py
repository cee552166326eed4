class Plugin:
    def pytest_runtest_call(self):
        return None
