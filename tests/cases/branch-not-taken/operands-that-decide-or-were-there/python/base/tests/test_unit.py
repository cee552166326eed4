from depot.unit import *


class Counted:
    asked = 0

    def __bool__(self):
        self.asked += 1
        return True


def test_unit():
    assert ships(True, False) and isinstance(ships(True, True), bool)
    assert urgent(6, True) and not is_small(3) and is_number(1)
    assert pick(0, 2) == 2
    counted = Counted()
    assert pick(counted, counted) is counted
    assert counted.asked <= 1
