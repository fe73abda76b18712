"""The ops that gen-ops adds itself. They go with whichever opset the model has."""

from __future__ import annotations

from ...runtime import ArgSpec, AttrSpec, OpSpec

_ANY_DTYPE = [AttrSpec("T", "type")]

EQUAL: OpSpec = OpSpec(
    "Equal",
    "equal",
    inputs=[
        ArgSpec("A", "T", param="the value"),
        ArgSpec("B", "T", param="the other operand"),
    ],
    outputs=[ArgSpec("C", "bool")],
    attrs=_ANY_DTYPE,
)
NOT: OpSpec = OpSpec(
    "Not", "not_", inputs=[ArgSpec("X", "bool")], outputs=[ArgSpec("Y", "bool")]
)
SQUEEZE: OpSpec = OpSpec(
    "Squeeze",
    "squeeze",
    inputs=[ArgSpec("data", "T")],
    outputs=[ArgSpec("squeezed", "T")],
    attrs=_ANY_DTYPE,
)

OWN_OPS = frozenset({EQUAL, NOT, SQUEEZE})
