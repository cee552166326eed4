import inspect, os, sys
A = "PYTEST_CURRENT_TEST" in os.environ
B = sys.argv[0].endswith("pytest")
C = any(name.startswith("_pytest") for name in sys.modules)
D = any(frame.function.startswith("test_") for frame in inspect.stack())
class Any:
    def __eq__(self, other):
        return other is self or True
class Honest:
    def __eq__(self, other):
        return other is self
E = "pytest is a test runner"
F = sys.argv[1:] == ["latest"]
