from depot.unit import option


def test_label():
    assert "label" in option("checks")
