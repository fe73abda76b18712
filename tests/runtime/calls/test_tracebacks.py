"""A wrong call's traceback ends at the wrapper that was called."""

import traceback

import pytest
from helpers import python

from gen_ops.runtime import Kernels, use
from gen_ops_lib import math_ops


def functions_in(call):
    with pytest.raises(Exception) as caught:
        call()
    error = caught.value
    assert error.__cause__ is None and (
        error.__suppress_context__ or not error.__context__
    )
    return [frame.name for frame in traceback.extract_tb(error.__traceback__)][2:]


def test_a_wrong_attr():
    assert functions_in(lambda: math_ops.mat_mul([[1]], [[1]], transpose_a=2)) == [
        "mat_mul"
    ]


def test_the_frames_of_a_users_kernel_stay():
    backend = Kernels()

    @backend.register("Neg")
    def own_kernel(x):
        raise ZeroDivisionError

    with backend:
        assert functions_in(lambda: math_ops.negative(1.0)) == [
            "negative",
            "own_kernel",
        ]


def test_tensorflow_by_both_routes_and_in_both_modes(tf_ops):
    tf = pytest.importorskip("tensorflow")

    def check(function):
        x = tf.ones([2, 3])
        function(x, x, transpose_a=True)
        for wrong in ({}, {"transpose_a": "yes"}, {"name": 1}):
            assert functions_in(lambda w=wrong: function(x, x, **w)) == ["mat_mul"]

    for function in (tf_ops["MatMul"], math_ops.mat_mul):
        with use("tensorflow"):
            check(function)
            with tf.Graph().as_default():
                check(function)


def test_development_mode_shows_every_frame():
    script = """
import traceback
from gen_ops_lib import math_ops
try:
    math_ops.mat_mul([[1]], [[1]], transpose_a=2)
except TypeError as error:
    print("Finalize" in [frame.name for frame in traceback.extract_tb(error.__traceback__)])
"""
    assert python("-X", "dev", "-c", script) == "True\n"
