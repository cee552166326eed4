import pytest


@pytest.mark.skip
def test_skips():
    pytest.fail("It must not run.")


@pytest.mark.parametrize("text", ["<a & b>"])
def test_rows(text):
    assert text.startswith("<")
