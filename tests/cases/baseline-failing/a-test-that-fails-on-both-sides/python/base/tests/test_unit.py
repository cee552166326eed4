def test_red():
    assert len("a") == 2
