"""Teaches a two-layer network XOR with the bundled ops, on NumPy."""

import numpy as np

from gen_ops_lib import array_ops, math_ops, nn_ops

POINTS = np.float32([[0, 0], [0, 1], [1, 0], [1, 1]])
LABELS = array_ops.one_hot([0, 1, 1, 0], 2, 1.0, 0.0)


def forward(weights):
    w1, b1, w2, b2 = weights
    hidden = math_ops.tanh(nn_ops.bias_add(math_ops.mat_mul(POINTS, w1), b1))
    return hidden, nn_ops.bias_add(math_ops.mat_mul(hidden, w2), b2)


def step(weights, rate=0.2):
    hidden, logits = forward(weights)
    outer = nn_ops.softmax_cross_entropy(logits, LABELS).gradient
    slope = math_ops.subtract(1, math_ops.multiply(hidden, hidden))
    back = math_ops.mat_mul(outer, weights[2], transpose_b=True)
    inner = math_ops.multiply(back, slope)
    gradients = [
        math_ops.mat_mul(POINTS, inner, transpose_a=True),
        math_ops.sum(inner, 0),
        math_ops.mat_mul(hidden, outer, transpose_a=True),
        math_ops.sum(outer, 0),
    ]
    return [weight - rate * gradient for weight, gradient in zip(weights, gradients)]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    shapes = (2, 8), (8,), (8, 2), (2,)
    weights = [random.standard_normal(shape, np.float32) for shape in shapes]
    for _ in range(200):
        weights = step(weights)
    print(math_ops.argmax(forward(weights)[1], 1))
