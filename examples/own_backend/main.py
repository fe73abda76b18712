"""Run `gen-ops` first."""

from interval_ops import arithmetic

roughly_two = arithmetic.widen(2.0)
print(arithmetic.add(arithmetic.mul(roughly_two, -2.0), 1.0))
