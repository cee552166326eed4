def test_online():
    assert online(3) == 3
