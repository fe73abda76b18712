"""What a binder remembers never changes its answer."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gen_ops.backends.numpy import backend
from gen_ops.runtime import ArgSpec, AttrSpec, OpSpec
from gen_ops.runtime.calls.binding import Binder

SPEC = OpSpec(
    "A",
    inputs=[
        ArgSpec("x", "T"),
        ArgSpec("many", "T", count="N"),
        ArgSpec("mixed", "L", mixed=True),
        ArgSpec("maybe", "U", optional=True),
    ],
    attrs=[
        AttrSpec("k", "int", optional=True),
        AttrSpec("T", "type", allowed=("float32", "int32")),
        AttrSpec("N", "int", minimum=1),
        AttrSpec("L", "list(type)"),
        AttrSpec("U", "type"),
    ],
)
tensors = st.sampled_from([np.float32(1)] * 6 + [np.int32(1), np.int8(1), 1, None])
lists = st.lists(tensors, max_size=2)
calls = st.tuples(
    st.tuples(tensors, lists, lists, tensors), st.sampled_from([None, 1, "1"])
)


def outcome(binder, inputs, k):
    try:
        node = binder.bind(inputs, {"k": k}, None, None, backend)
    except (TypeError, ValueError) as error:
        return repr(error)
    return repr((node.inputs, node.attrs))


@given(st.lists(calls, max_size=10))
def test_a_repeated_call_binds_like_a_first(calls):
    binder = Binder(SPEC)
    for inputs, k in calls:
        for value in (k, None, 2):
            assert outcome(binder, inputs, value) == outcome(
                Binder(SPEC), inputs, value
            )
