"""`rms_norm` for TensorFlow."""

from pathlib import Path

import tensorflow as tf

_ops = tf.load_op_library(str(Path(__file__).with_name("libtensorflow_op.so")))


def rms_norm(x: tf.Tensor, weight: tf.Tensor, *, eps: float = 1e-5) -> tf.Tensor:
    return _ops.hand_written_rms_norm(x, weight, eps=eps)


@tf.RegisterGradient("HandWrittenRmsNorm")
def _gradient(op, dy):
    return _ops.hand_written_rms_norm_grad(dy, *op.inputs, eps=op.get_attr("eps"))
