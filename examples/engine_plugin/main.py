from fraction_ops import arithmetic

total = arithmetic.add(arithmetic.divide(1, 3), "1/7")
print(total, arithmetic.approximate(total, limit=5))
