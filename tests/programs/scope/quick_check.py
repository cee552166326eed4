import os

import pytest

os.environ["QUICK"] = "1"
raise SystemExit(pytest.main([]))
