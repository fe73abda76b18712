"""A caller of the package that its argument names."""

import importlib
import sys
import warnings

import frozen_engine

from gen_ops import runtime
from gen_ops_lib import math_ops

package = importlib.import_module(sys.argv[1])
core = package.core

assert core.shrink(1.0) == 0.75
assert package.nn.shrink(x=1.0, threshold=0.5, name="n") == 0.5
with warnings.catch_warnings(record=True, action="always") as caught:
    assert package.legacy.soft_shrink(1.0) == 0.75
assert caught[0].category is DeprecationWarning
assert set(runtime.wrappers(package)) == {
    "SoftShrink",
    "com.example::Lab>Span",
    "Inner",
}
assert runtime.spec_of(core.shrink).attr["lambda"].param == "threshold"
assert runtime.NodeBuilder(core.shrink).Input(2.0).Attr("lambda", 1).Finalize() == 1

with runtime.Graph() as graph, graph.scope("s"), graph.device("d"):
    x = graph.input("x", "float32")
    y = core.shrink(x)
    with graph.control_dependencies([y]):
        span = core.lab_span([x, y], 1.0, [1], output_count=2)
assert isinstance(span, core.LabSpanResult) and len(span.rest) == 2
assert span.count.node.attrs == {
    "T": "float32",
    "N": 2,
    "L": ("int32",),
    "raw": b"\xff",
    "sizes": ((None, 2), None),
    "fill": runtime.TensorValue("int32", (1,), (7,)),
    "on": True,
}
assert (y.node.name, y.node.attr("lambda", "float")) == ("s/SoftShrink", 0.25)
assert graph.run(y, {"x": 1.0}, backend=frozen_engine.backend) == 0.75

runtime.decomposition(core.shrink)(lambda x, threshold: math_ops.subtract(x, threshold))
values = [1.0]
with runtime.use("numpy"), runtime.Tape() as tape, runtime.decompose(core.shrink):
    z = core.shrink(values)
assert tape.counts() == {"Sub": 1}
assert tape.replay(z, [(values, [2.0])], backend="numpy") == [1.75]
print("fine")
