import pytest
from depot.unit import f


def test_f():
    with pytest.raises(TypeError):
        f(1)
    if f():
        assert f() == 2
