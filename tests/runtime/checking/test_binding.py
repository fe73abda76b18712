"""What a binder remembers never changes its answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen_ops.backends.numpy import backend
from gen_ops.runtime import ArgSpec, AttrSpec, OpSpec
from gen_ops.runtime.checking.binding import Binder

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
numbers = st.sampled_from([1, 2**31, 2**70, 10**40, 1.5, 1e39, True])
lists = st.lists(tensors, max_size=2)
calls = st.tuples(
    st.tuples(tensors | numbers, lists, lists, tensors | numbers),
    st.sampled_from([None, 1, "1"]),
)


def outcome(binder, inputs, k):
    try:
        node = binder.bind(inputs, {"k": k}, None, None, backend)
    except (TypeError, ValueError) as error:
        return repr(error)
    return repr((node.inputs, node.attrs))


@pytest.mark.slow
@given(st.lists(calls, max_size=10))
def test_a_repeated_call_binds_like_a_first(calls):
    binder = Binder(SPEC)
    for inputs, k in calls:
        for value in (k, None, 2):
            assert outcome(binder, inputs, value) == outcome(
                Binder(SPEC), inputs, value
            )


def test_a_remembered_number_is_still_checked_and_still_follows_wishes():
    class Wishing(type(backend)):
        def preferred_dtype(self, spec, arg, dtypes, attrs):
            return "int8"

    binder = Binder(OpSpec("B", inputs=[ArgSpec("x", "uint8"), ArgSpec("y", "any")]))
    for _ in range(2):
        assert binder.bind((1, 2), {}, None, None, backend).inputs[1].dtype == "int32"
        assert binder.bind((1, 2), {}, None, None, Wishing()).inputs[1].dtype == "int8"
    with pytest.raises(ValueError, match="x must be uint8 data"):
        binder.bind((256, 2), {}, None, None, backend)
