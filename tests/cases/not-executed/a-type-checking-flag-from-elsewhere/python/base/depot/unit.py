from depot.flags import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal
