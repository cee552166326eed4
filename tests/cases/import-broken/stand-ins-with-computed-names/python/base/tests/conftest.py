import sys
from unittest import mock

from depot.hardware import DRIVERS

for name in DRIVERS:
    sys.modules[name] = mock.Mock()
