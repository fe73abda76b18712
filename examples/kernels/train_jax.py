"""Trains the classifier in JAX."""

import jax
import lab.jax as ops
import spirals

x, labels = spirals.points(300, seed=1)


def loss(weights):
    return ops.cross_entropy(spirals.logits(ops, weights, x), labels).mean()


@jax.jit
def step(weights):
    return jax.tree.map(
        lambda w, grad: w - 0.5 * grad, weights, jax.grad(loss)(weights)
    )


weights = spirals.first_weights()
for _ in range(300):
    weights = step(weights)
spirals.report("JAX", lambda x: spirals.logits(ops, weights, x))
