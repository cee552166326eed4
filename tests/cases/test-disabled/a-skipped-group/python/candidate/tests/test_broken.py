import pytest

pytest.skip("later", allow_module_level=True)
raise OSError
