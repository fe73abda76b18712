"""Three spiral arms, which no straight line can tell apart."""

import numpy as np

CLASSES, WIDTH = 3, 32


def points(count, seed):
    """Returns their positions, and the arm that each lies on."""
    random = np.random.default_rng(seed)
    labels, radius = random.integers(CLASSES, size=count), random.uniform(0.2, 1, count)
    angle = 4 * radius + labels * 2 * np.pi / CLASSES + random.normal(0, 0.1, count)
    positions = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return positions.astype(np.float32), labels


def first_weights():
    random = np.random.default_rng(0)
    weights = {
        "hidden": random.normal(0, 2, (2, 2 * WIDTH)),
        "bias": random.normal(0, 1, 2 * WIDTH),
        "gain": np.ones(WIDTH),
        "classes": random.normal(0, 0.1, (WIDTH, CLASSES)),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def logits(ops, weights, x):
    """The model. `ops` is the module for any one engine."""
    hidden = ops.swiglu(x @ weights["hidden"] + weights["bias"])
    return ops.rms_norm(hidden, weights["gain"]) @ weights["classes"]


def report(engine, predict):
    x, labels = points(1000, seed=2)
    share = np.mean(np.argmax(predict(x), axis=1) == labels)
    print(f"{engine} classifies {share:.0%} of new points correctly")
