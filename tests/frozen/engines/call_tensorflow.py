import array_calls
import tensorflow as tf
from tensorflow_ops import arrays, state

from gen_ops import runtime

array_calls.check(arrays, runtime, tf.constant)
weights = tf.Variable([[3.0]])


def gradient():
    with tf.GradientTape() as tape:
        y = arrays.mat_mul(weights, weights, False, True, "square")
    return tape.gradient(y, weights)


for function in (gradient, gradient, tf.function(gradient)):
    assert function().numpy().tolist() == [[6]]
assert state.assign_add_variable_op(weights, [[1.0]]) is None
assert weights.numpy().tolist() == [[4]]
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    total = arrays.add(1, 2, name="total")
    assert (total.op.name, session.run(total)) == ("total", 3)
with runtime.use("numpy"):
    assert arrays.add([1], 2).tolist() == [3]
print("fine")
