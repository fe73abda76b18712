import array_calls
import numpy as np
from numpy_ops import arrays

from gen_ops import runtime
from gen_ops.backends.numpy import backend

array_calls.check(arrays, runtime, lambda v: np.asarray(v, getattr(v, "dtype", "f4")))
backend.register(arrays.twice)(lambda x: x * 3)
assert arrays.twice([1]).tolist() == [3]
print("fine")
