from depot import unit


class FeeTests:
    def test_fee(self):
        assert unit.fee(5) == 15
