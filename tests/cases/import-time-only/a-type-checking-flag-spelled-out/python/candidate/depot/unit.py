TYPE_CHECKING = False

if TYPE_CHECKING:
    from decimal import Decimal
