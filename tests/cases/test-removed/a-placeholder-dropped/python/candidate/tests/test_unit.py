from depot.stock import take


class TestTake:
    def test_other(self):
        left = take(9, 2)
        assert left == 7
