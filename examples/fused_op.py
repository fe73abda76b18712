"""Runs a fused op through its decomposition, on NumPy and on TensorFlow."""

import tensorflow as tf

from gen_ops.runtime import Tape, decompose, decomposition, use
from gen_ops_lib import math_ops


@decomposition(math_ops.squared_difference)
def squared_difference(x, y):
    difference = math_ops.subtract(x, y)
    return math_ops.multiply(difference, difference)


# Both engines have this op, so the decomposition must be asked for.
with Tape() as tape, decompose(math_ops.squared_difference):
    print(math_ops.squared_difference([3.0, 5.0], 1.0))
print([node.op for node in tape.nodes])

x = tf.Variable([3.0, 5.0])
with use("tensorflow"), decompose(), tf.GradientTape() as gradients:
    y = math_ops.squared_difference(x, 1.0)
print(gradients.gradient(y, x).numpy())
