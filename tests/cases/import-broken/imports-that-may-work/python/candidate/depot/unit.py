import winreg
import some_extra
from depot.lazy import anything
from depot.all import total
from depot._fast import go

try:
    import absent
except ImportError:
    pass


def late():
    import also_absent
