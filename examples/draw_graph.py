"""Prints a small graph for Graphviz: `python draw_graph.py | dot -Tsvg > graph.svg`."""

from gen_ops.runtime import Graph
from gen_ops_lib import array_ops, math_ops, nn_ops

with Graph() as graph:
    x, weights = graph.input("x", "float32"), graph.input("weights", "float32")
    checked = array_ops.ensure_shape(weights, [4, 2])
    with graph.scope("dense"), graph.device("gpu:0"):
        with graph.control_dependencies([checked]):
            product = math_ops.mat_mul(x, weights)
        scores = nn_ops.leaky_relu(product, alpha=0.1)
    nn_ops.top_k(scores, 1, name="best")

print(graph.to_dot(), end="")
