"""Run `gen-ops` first."""

from logged_ops import activations

print(activations.relu([-1, 2]))
