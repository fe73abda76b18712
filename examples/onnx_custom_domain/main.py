"""Runs an op of a custom domain: by a kernel of its own, then lowered to standard ONNX.

First: `gen-ops import onnx --only Mul --only Tanh -o opdefs; gen-ops`.
"""

import numpy as np
import onnxruntime
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun
from onnx_ops import ai_onnx, lab

from gen_ops.backends.onnx import Model
from gen_ops.runtime import decomposition


class ScaledTanh(OpRun):
    op_domain = "com.example"

    def _run(self, x, alpha):
        return (alpha * np.tanh(x),)


@decomposition(lab.scaled_tanh)
def scaled_tanh(x, alpha):
    return ai_onnx.mul(ai_onnx.tanh(x), alpha)


def build(custom_domains):
    with Model(custom_domains=custom_domains) as model:
        y = lab.scaled_tanh(model.input("x", "float32", ["N"]), alpha=2.0)
        # ONNX cannot infer the shape of an op that it does not know.
        model.declare(y, "float32", ["N"])
    return model.build({"y": y})


feeds = {"x": np.float32([0, 100])}

kept = build(["com.example"])
result = ReferenceEvaluator(kept, new_ops=[ScaledTanh]).run(None, feeds)
print([node.op_type for node in kept.graph.node], *result)

lowered = build([])
result = onnxruntime.InferenceSession(lowered.SerializeToString()).run(None, feeds)
print([node.op_type for node in lowered.graph.node], *result)
