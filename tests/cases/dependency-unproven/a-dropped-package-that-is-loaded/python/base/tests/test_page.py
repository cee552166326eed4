import jinja2


def test_page():
    assert jinja2.Template("{{ 1 + 1 }}").render() == "2"
