"""Run `make` first."""

import tensorflow as tf
from lab_ops import kernels

x = tf.constant([-2.0, 0.25, 3.0])
print(kernels.soft_shrink(x).numpy())
print(kernels.soft_shrink(x, lambda_=2.5, mode="hard").numpy())

span = kernels.span([x, [7.0]])
print(span.low.numpy(), span.high.numpy(), span.count.numpy())
