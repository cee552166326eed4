from unittest import mock

from depot import unit


def test_all(capsys):
    assert list(unit.keep([1, 2], lambda n: n > 1)) == [False, True]
    unit.greet("Ada")
    assert capsys.readouterr().out == "Hi Ada\n"
    assert unit.ticket("a") == "a-1"
    unit.save("saved.txt", "hi")
    assert unit.both(mock.Mock(**{"get.return_value": [1, 2]})) == 3
    seen = []
    unit.announce(lambda event: seen.append(event))
    assert seen
