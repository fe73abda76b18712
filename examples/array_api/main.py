import xp

x = xp.asarray([1.0, 2.0])
print(xp.sum(2 * x + 1))
print(xp.clip(xp.concat([x, -x]), min=-1.5)[1:])
print(xp.unique_counts(xp.asarray([3, 1, 3])).counts)
