from depot import unit


def test_unit():
    assert unit.intern("ab") == 0
    assert list(unit.words("A B")) == ["a", "b"]
    assert list(unit.cells("a b")) == ["A", "B", "END"]
    assert unit.order("nut").item == unit.Item("nut")
    assert unit.Sheet("stock").getvalue() == "stock!"
