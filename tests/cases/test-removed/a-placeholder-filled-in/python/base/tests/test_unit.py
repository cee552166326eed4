import pytest


class TestTodo:
    @pytest.mark.skip("todo")
    def test_take(self):
        pass
