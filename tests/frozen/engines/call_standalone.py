import sys

sys.modules["gen_ops"] = None

import array_calls
import numpy as np
from standalone_ops import arrays
from standalone_ops.gen_ops import runtime
from standalone_ops.gen_ops.backends.numpy import backend

array_calls.check(arrays, runtime, lambda v: np.asarray(v, getattr(v, "dtype", "f4")))
with runtime.Kernels() as own:
    own.register("AddV2")(lambda x, y: "own")
    assert arrays.add(1, 2) == "own"
    with runtime.use(backend):
        assert arrays.add(1, 2) == 3
print("fine")
