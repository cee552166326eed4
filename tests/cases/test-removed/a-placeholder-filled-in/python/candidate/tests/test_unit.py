from depot.stock import take


class TestTake:
    def test_take(self):
        left = take(9, 2)
        assert left == 7
