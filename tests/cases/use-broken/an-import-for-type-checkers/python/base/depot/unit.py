from fractions import Fraction


def half(share: "Fraction"):
    return Fraction(1, 2)
