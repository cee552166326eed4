from depot.unit import option


def test_docks():
    assert option("docks") == 4
