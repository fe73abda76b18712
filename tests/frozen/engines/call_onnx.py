import numpy as np
import onnx
import onnxruntime
from onnx_ops import standard as ops

from gen_ops.backends.onnx import Model, Value
from gen_ops.runtime import decomposition

decomposition(ops.twice)(lambda x: ops.add(x, x))
with Model("frozen") as m:
    x, flag = m.input("x", "float32", [2]), m.input("flag", "bool", [])
    y = ops.clip(ops.add(ops.twice(x), m.initializer("bias", [0.5, 0.5])), None, 4)
    first, second = ops.split(y, [1, 1])
    (chosen,) = ops.if_(flag, lambda: first, lambda: second)
    whole = ops.cast(chosen, onnx.TensorProto.INT64)
assert isinstance(whole, Value) and whole.dtype == "int64"
assert x in {y, x} and {x: 1}[x] == 1
proto = m.build({"y": y, "whole": whole})
session = onnxruntime.InferenceSession(proto.SerializeToString())
results = session.run(None, {"x": np.float32([1, 2]), "flag": np.array(True)})
assert [result.tolist() for result in results] == [[2.5, 4], [2]]

with Model(custom_domains=["com.example"]) as m:
    y = m.declare(ops.twice(m.input("x", "float32", [2])), "float32", [2])
assert m.build({"y": y}).graph.node[0].op_type == "Twice"
print("fine")
