import typing

if typing.TYPE_CHECKING:
    from fractions import Fraction


def half(share: "Fraction"):
    return Fraction(1, 2)
