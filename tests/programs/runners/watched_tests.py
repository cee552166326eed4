import importlib
import inspect
from unittest import mock

from depot import watched


def test_nothing_shows():
    flag = mock.MagicMock()
    names = ["caller", "flag", "label", "n"]
    assert watched.observe(flag, 2) == ("é4", "test_nothing_shows", 19, names, [4])
    assert flag.__bool__.call_count == 1
    assert watched.observe(False, 2)[0] == "é2"
    assert [grade.value for grade in watched.Grade] == [2]
    assert all("own words" in owner.__doc__ for owner in (watched, watched.Grade, watched.observe))
    assert not any("verdiff" in text for text in [*vars(watched), *vars(watched.Grade), inspect.getsource(watched)])


def test_loading_imports_nothing_more():
    with mock.patch("builtins.__import__", wraps=__import__) as imports:
        importlib.reload(watched)
    assert "builtins" not in [call.args[0] for call in imports.call_args_list]
