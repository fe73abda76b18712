"""A transformer block with contrib ops, run in onnxruntime and checked against NumPy.

First: `gen-ops import onnx --domain ai.onnx --domain com.microsoft -o opdefs; gen-ops`.
"""

import math

import numpy as np
import onnxruntime
from onnx_ops import ai_onnx as ops
from onnx_ops import com_microsoft as contrib

from gen_ops.backends.onnx import Model

WIDTH, HEADS = 16, 4
SHAPES = {
    **dict.fromkeys(["query", "key", "value", "mix"], (WIDTH, WIDTH)),
    "up": (WIDTH, 4 * WIDTH),
    "bias": (4 * WIDTH,),
    "down": (4 * WIDTH, WIDTH),
    "gain": (WIDTH,),
}


def build(weights):
    with Model("transformer_block") as model:
        x = model.input("x", "float32", ["batch", "tokens", WIDTH])
        w = {name: model.initializer(name, data) for name, data in weights.items()}
        q, k, v = (x @ w[name] for name in ("query", "key", "value"))
        x += contrib.multi_head_attention(q, k, v, num_heads=HEADS).output @ w["mix"]
        x += contrib.bias_gelu(x @ w["up"], w["bias"]) @ w["down"]
        y = ops.layer_normalization(x, w["gain"]).y
    return model.build({"y": y})


def in_numpy(x, w):
    def heads(name):
        return (x @ w[name]).reshape(*x.shape[:2], HEADS, -1).swapaxes(1, 2)

    scores = np.exp(heads("query") @ heads("key").mT / math.sqrt(WIDTH / HEADS))
    heard = scores / scores.sum(-1, keepdims=True) @ heads("value")
    x = x + heard.swapaxes(1, 2).reshape(x.shape) @ w["mix"]
    hidden = x @ w["up"] + w["bias"]
    hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
    x = x + hidden @ w["down"]
    spread = np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return (x - x.mean(-1, keepdims=True)) / spread * w["gain"]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    weights = {n: random.standard_normal(s, np.float32) / 4 for n, s in SHAPES.items()}
    x = random.standard_normal((2, 5, WIDTH), np.float32)
    session = onnxruntime.InferenceSession(build(weights).SerializeToString())
    (y,) = session.run(None, {"x": x})
    np.testing.assert_allclose(y, in_numpy(x, weights), atol=1e-4)
    print("onnxruntime agrees with NumPy on", y.shape)
