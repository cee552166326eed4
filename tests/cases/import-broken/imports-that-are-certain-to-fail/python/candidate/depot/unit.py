from depot.stock import nothing
from .stok import total
from . import stok
import depot.stock.deeper
import no_such_thing
from depot.hints import Decimal


def late():
    from depot.stock import neither
