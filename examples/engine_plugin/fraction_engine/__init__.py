"""An engine that computes with exact fractions, and lists its own ops."""

from fractions import Fraction


def add(x: Fraction, y: Fraction) -> Fraction:
    """Adds two fractions."""
    return x + y


def divide(x: Fraction, y: Fraction) -> Fraction:
    """Divides `x` by `y`."""
    return x / y


def approximate(x: Fraction, *, limit: int = 100) -> Fraction:
    """Finds the nearest fraction whose denominator is at most `limit`."""
    return x.limit_denominator(limit)


OPS = {"Add": add, "Divide": divide, "Approximate": approximate}
