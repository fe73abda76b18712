"""Trains the classifier in TensorFlow."""

import lab.tensorflow as ops
import spirals
import tensorflow as tf

x, labels = spirals.points(300, seed=1)
weights = {name: tf.Variable(w) for name, w in spirals.first_weights().items()}


@tf.function
def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(
            ops.cross_entropy(spirals.logits(ops, weights, x), labels)
        )
    for name, grad in tape.gradient(loss, weights).items():
        weights[name].assign_sub(0.5 * grad)


for _ in range(300):
    step()
spirals.report("TensorFlow", lambda x: spirals.logits(ops, weights, x))
