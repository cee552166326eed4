def test_new():
    assert len("a") == 1
