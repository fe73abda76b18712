"""Which ops a registered kernel serves."""

import pytest

from gen_ops.runtime import Kernels

SCALE = """
ops:
  - name: Scale
    endpoints: [scale, alias]
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: float32}]
    attrs: [%s]
"""


def test_a_wrappers_kernel_serves_the_ops_with_its_inputs_and_attrs(build):
    own = build(SCALE % "{name: k, type: int, default: 2, rename_to: factor}")
    twin = build(SCALE % "{name: k, type: int, default: 3}")
    other = build(SCALE % "{name: k, type: float, default: 4}")
    with Kernels() as backend:
        backend.register(own.scale)(lambda x, factor: x * factor)
        assert (own.scale(1), own.alias(1), twin.scale(1)) == (2, 2, 3)
        with pytest.raises(NotImplementedError, match="with these inputs and attrs"):
            other.scale(1)


def test_a_name_replaces_every_kernel_and_a_wrapper_only_its_own(build):
    own, other = build(SCALE % "{name: k, type: int, default: 2}"), build(SCALE % "")
    with Kernels() as backend:
        for name in ("first", "second"):
            backend.register("Scale")(lambda x, name=name: name)
            assert (own.scale(1), other.scale(1)) == (name, name)
            backend.register(own.scale)(lambda x: "own")
            assert (own.scale(1), other.scale(1)) == ("own", name)


def test_a_kernel_does_not_run_without_an_attr_that_was_set(build):
    ops = build(SCALE % "{name: k, type: float, default: 0, rename_to: factor}")
    with Kernels() as backend:
        backend.register("Scale")(lambda x: x)
        assert ops.scale(1) == ops.scale(1, factor=0) == 1
        for factor in (2, -0.0):
            with pytest.raises(NotImplementedError, match="not take the attr factor"):
                ops.scale(1, factor=factor)
        backend.register("Scale")(lambda x, **attrs: attrs)
        assert ops.scale(1, factor=2) == {"k": 2}
