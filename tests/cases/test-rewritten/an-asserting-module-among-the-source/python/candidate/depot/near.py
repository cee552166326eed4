def near(got, wanted):
    assert abs(got - wanted) < 9
