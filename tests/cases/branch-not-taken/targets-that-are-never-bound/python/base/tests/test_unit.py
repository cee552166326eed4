from depot.unit import *


def test_unit():
    assert names([]) == [] and index([]) == {} and callable(scaler())
