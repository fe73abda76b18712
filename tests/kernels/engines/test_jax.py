"""Kernels as JAX functions."""

import contextlib
import os
import re
import subprocess
import sys

import numpy as np
import pytest

jax = pytest.importorskip("jax")
import jax.numpy as jnp
from jax import export
from jax.test_util import check_grads

RANDOM = np.random.default_rng(0)
MASK = np.array([True, False, True, False])


@pytest.fixture(scope="module", autouse=True)
def ops(load_kit):
    return load_kit("kit.jax")


@pytest.fixture(params=[False, True], ids=["x32", "x64"])
def x64(request):
    jax.config.update("jax_enable_x64", request.param)
    yield request.param
    jax.config.update("jax_enable_x64", False)


def rms_norm(x, weight, eps=1e-5):
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + eps) * weight


def normal(*shape):
    return jnp.asarray(RANDOM.normal(size=shape))


def assert_close(found, wanted, tolerance=1e-4):
    assert jax.tree.structure(found) == jax.tree.structure(wanted)
    for a, b in zip(jax.tree.leaves(found), jax.tree.leaves(wanted)):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        np.testing.assert_allclose(
            *(np.asarray(x, complex) for x in (a, b)), tolerance, tolerance
        )


def grad_of(function):
    return jax.grad(lambda x: function(x).sum())


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize("shape", [(8,), (300, 8), (0, 8), (1,) * 20 + (8,)])
def test_values(ops, dtype, shape):
    x, weight = normal(*shape).astype(dtype), normal(8).astype(dtype)
    wanted = rms_norm(x.astype("float32"), weight, 0.5).astype(dtype)
    assert_close(ops.rms_norm(x, weight, eps=0.5), wanted, 1e-2)


def test_every_dtype(ops, x64):
    names = "bool int8 int16 int32 int64 uint8 float16 bfloat16 float32 float64 complex64 complex128"
    for name in names.split():
        x = np.array([0, 1, 100]).astype(jnp.dtype(name))
        assert_close(ops.copy(x), jnp.asarray(x), 0)


def test_attrs_and_their_defaults(ops):
    assert ops.echo().tolist() == [-3, 0, 0, 1, 9, 1, 0, 2.5]
    given = {"count": 7, "lambda_": -0.0, "ctx": False, "name": "a\0b", "ints": [2, 2]}
    assert ops.echo(**given, floats=np.ones(1) * 2).tolist() == [7, 0, 1, 0, 3, 0, 4, 2]
    both = jax.jit(lambda: [ops.echo(lambda_=zero)[2] for zero in (0.0, -0.0)])
    assert both() == [0, 1]
    assert ops.cast(jnp.ones(1), to=jnp.float16).dtype == jnp.float16
    with pytest.raises(TypeError, match="count must be an int.*static_argnames"):
        jax.jit(lambda count: ops.echo(count=count))(1)


def test_optional_inputs(ops):
    x = jnp.arange(3.0)
    assert ops.affine(x)[0].tolist() == [0, 1, 2]
    assert ops.affine(x, x)[0].tolist() == [0, 1, 4]
    assert ops.affine(x, None, x)[0].tolist() == [0, 2, 4]


def test_a_ref_input_stays_and_its_new_value_comes_first(ops, x64):
    x = jnp.array([1, 2, 3])
    assert_close(ops.add_(x, x, reverse=True), jnp.array([4, 4, 4]))
    donating = jax.jit(lambda x: ops.add_(x, x, reverse=True), donate_argnums=0)
    assert donating(x + 0).tolist() == [4, 4, 4] and x.tolist() == [1, 2, 3]
    ones = jnp.ones(2, "float32")
    assert_close(ops.swap_(ones, ones), (ones, ones))
    assert_close(ops.counted(ones, ones[0]), (ones[0] + 1, ones))


def test_a_chosen_size_is_padded_and_returned(ops, x64):
    y, index, k = jax.jit(ops.compress)(jnp.arange(1.0, 9).reshape(2, 4), MASK)
    assert y.tolist() == [[1, 3, 0, 0], [5, 7, 0, 0]]
    assert_close((index, k), (jnp.array([0, 2, 0, 0]), jnp.array(2)))
    sizes = jax.vmap(ops.compress, (None, 0))(y, np.tri(4, dtype=bool))[2]
    assert sizes.tolist() == [1, 2, 3, 4]


def test_int64_without_x64(ops):
    assert_close(ops.arange(1, 1, start=-(2**31)), jnp.array([[-(2**31), 1 - 2**31]]))
    found = ops.expand(jnp.ones((1, 1)), jnp.array([2]), MASK)
    assert found.tolist() == [[0, 0, 1, 0]]
    with pytest.raises(Exception, match="2147483648 does not fit in an int32"):
        ops.arange(1, 1, start=2**31 - 1).block_until_ready()
    with pytest.raises(ValueError, match="index has a value that does not fit"):
        ops.expand(jnp.ones((1, 1)), np.array([2**32]), MASK)


ones = jnp.ones


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda ops: ops.rms_norm(ones((2, 8)), ones(5)),
            "weight must have the shape [n], not [5]",
        ),
        (
            lambda ops: ops.rms_norm(ones(2), ones(2, "float16")),
            "the dtype of x, float32",
        ),
        (lambda ops: ops.rms_norm(ones(2), None), "weight must be a tensor"),
        (lambda ops: ops.cast(ones(2), to="int8"), "to must be one of"),
        (lambda ops: ops.pad(ones(2), widths=[1]), "needs a longer list"),
        (lambda ops: ops.pad(ones(2), widths=[-3, 0]), "negative size"),
        (
            lambda ops: ops.pad(ones(2), widths=[2**62, 2**62]),
            "does not fit in 64 bits",
        ),
        (lambda ops: ops.pad(ones(2), mode="wrap"), "mode must be one of"),
        (lambda ops: ops.fold(ones(4), 0), "divides by zero"),
        (lambda ops: ops.fold(ones(4), 3), "n % parts == 0 must hold"),
        (lambda ops: ops.arange(2**40, 2**40), "would be too large"),
        (lambda ops: ops.arange(2**63, 1), "does not fit in 64 bits"),
        (
            lambda ops: jax.vmap(ops.rms_norm, (0, None))(ones(4), ones(4)),
            "x must have the shape",
        ),
    ],
)
def test_a_wrong_call_raises_while_tracing(ops, call, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        jax.eval_shape(lambda: call(ops))


def result(*shape, dtype="float32"):
    return jax.ShapeDtypeStruct(shape, dtype)


EPS = {"attr_eps": np.ones(1)}


@pytest.mark.parametrize(
    ("results", "inputs", "attrs", "message"),
    [
        ([result(2)], [(2,), (3,)], EPS, "weight must have the shape"),
        ([result(1)], [(2,), (2,)], EPS, "must be float32[2], not float32[1]"),
        ([result(2, dtype="int8")], [(2,), (2,)], EPS, "not int8[2]"),
        ([result(2)] * 2, [(2,), (2,)], EPS, "wrong number of results"),
        ([result(2)], [(2,)], EPS, "too few arrays"),
        ([result(2)], [(2,)] * 3, EPS, "too many arrays"),
        (
            [result(2)],
            [(2,)],
            {**EPS, "absent": np.array([1])},
            "weight must be a tensor",
        ),
        ([result(2)], [(2,)] * 3, {**EPS, "trim": np.array([0, 0])}, "wrong size"),
        ([result(2)], [(2,), (2,)], {}, "eps is missing"),
        ([result(2)], [(2,), (2,)], {"attr_eps": "1"}, "eps has the wrong type"),
        ([result(2)], [(2,), (2,)], {"attr_eps": np.ones(0)}, "eps has the wrong type"),
        (
            [result(2)],
            [(2,), (2,)],
            {"attr_eps": np.ones(1, "f")},
            "eps has the wrong type",
        ),
    ],
)
def test_the_handler_checks_whoever_calls(results, inputs, attrs, message):
    call = jax.ffi.ffi_call("kit/kit::rms_norm", results)
    with pytest.raises(Exception, match=re.escape(message)):
        jax.block_until_ready(call(*map(ones, inputs), **attrs))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("throw", "the kernel says no"),
        ("worker", "a worker says no"),
        ("too many", "chose k = 5"),
    ],
)
def test_a_failing_kernel(ops, how, message):
    with pytest.raises(Exception, match=f"misbehave: .*{message}"):
        jax.block_until_ready(ops.misbehave(ones(9), how))


def test_nothing_leaks(ops, growth):
    x = ones(9)

    def action():
        jax.block_until_ready(ops.misbehave(x, "well"))
        with contextlib.suppress(Exception):
            jax.block_until_ready(ops.misbehave(x, "worker"))

    assert growth(action) < 8


def test_threads(ops):
    threads, covered = ops.count_threads(ones(1000))
    assert covered == 1000 and threads >= min(2, len(os.sched_getaffinity(0)))


def test_transforms_and_their_nestings(ops, x64):
    x, weights = normal(5, 3, 4), normal(5, 4)

    def transforms(norm, exp, multiply):
        def loss(weight, x):
            return jnp.sin(norm(x, weight)).sum()

        return [
            jax.jit(jax.grad(loss, (0, 1)))(weights[0], x),
            jax.vmap(jax.grad(loss), (None, 0))(weights[0], x),
            jax.jit(jax.vmap(jax.jit(jax.grad(loss))))(weights, x),
            grad_of(jax.vmap(lambda x: jnp.sin(norm(x, weights[0])), 1))(x),
            jax.vmap(jax.vmap(norm, (0, None)), (None, 0))(x, weights),
            jax.vmap(jax.vmap(norm, (None, 0)), (0, None))(x, weights),
            jax.vmap(multiply, (0, None))(x, x[0]),
            jax.jacrev(norm)(x[0], weights[0]),
            grad_of(grad_of(exp))(x),
            grad_of(jax.checkpoint(exp))(x),
            grad_of(lambda x: jax.lax.map(exp, x))(x),
        ]

    found = transforms(ops.rms_norm, ops.exp, ops.multiply)
    assert_close(found, transforms(rms_norm, jnp.exp, jnp.multiply))


def test_vmap_makes_one_call_only_if_the_op_is_batched(ops):
    x = normal(5, 4)
    assert_close(jax.vmap(ops.center)(x), x - x.mean(-1, keepdims=True))
    loops = [
        "scan" in str(jax.make_jaxpr(jax.vmap(f))(x)) for f in (ops.exp, ops.center)
    ]
    assert loops == [False, True]


def test_gradients_of_rarer_ops(ops, x64):
    for function, inputs in [
        (lambda x: ops.compress(x, MASK)[0], [normal(2, 4)]),
        (lambda *xs: ops.affine(*xs)[0], [normal(3), normal(3)]),
        (lambda x: ops.affine(x)[0], [normal(3)]),
        (lambda x: ops.square(x)[0], [normal(3)]),
    ]:
        check_grads(function, inputs, 1, ["rev"], eps=1e-2)
    half, x = ones(2, "float16"), ones(2, "float32")
    assert_close(grad_of(ops.cast)(half), half)
    assert_close(grad_of(lambda x: ops.counted(x, x[0])[1])(x), x)
    assert grad_of(lambda shift: ops.affine(x, None, shift)[0])(x).tolist() == [0, 0]
    assert grad_of(lambda x: ops.affine(x)[1])(x).tolist() == [0, 0]
    assert grad_of(lambda x: x * ops.count_threads(x)[1])(x).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda ops: grad_of(ops.center), "has no 'gradient'"),
        (lambda ops: grad_of(lambda x: ops.add_(x, x)), "has no 'gradient'"),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.rms_norm(x, x))),
            "rms_norm_grad: it cannot",
        ),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.square(x)[0])),
            "no second derivative",
        ),
        (lambda ops: jax.jacfwd(ops.exp), "forward-mode"),
        (lambda ops: jax.jit(jax.jacfwd(ops.center)), "has no 'gradient'"),
        (lambda ops: grad_of(lambda x: ops.misshapen(x[:1])), "its 'gradient' gives"),
        (
            lambda ops: grad_of(grad_of(lambda x: ops.compress(x[None], MASK)[0] ** 2)),
            "cannot be differentiated",
        ),
    ],
)
def test_a_derivative_that_cannot_be_right_raises(ops, ask, message):
    with pytest.raises(Exception, match=message):
        ask(ops)(ones(4))


def test_export_with_symbolic_shapes(ops):
    shape = export.symbolic_shape("rows, 4")
    exported = export.export(
        jax.jit(ops.pad),
        disabled_checks=[export.DisabledSafetyCheck.custom_call("kit/kit::pad")],
    )(jax.ShapeDtypeStruct(shape, "float32"))
    assert exported.call(ones((3, 4))).shape == (3, 6)


SHARDED = """
import jax, numpy as np
from jax.sharding import NamedSharding, PartitionSpec as P
from kit.jax import rms_norm
mesh = jax.sharding.Mesh(jax.devices(), ("rows",))
x, weight = np.arange(16, dtype="f").reshape(4, 4), np.ones(4, "f")
def gradients(norm, x):
    return jax.jit(jax.grad(lambda *a: jax.numpy.sin(norm(*a)).sum(), (0, 1)))(x, weight)
mapped = jax.shard_map(rms_norm, mesh=mesh, in_specs=(P("rows"), P()), out_specs=P("rows"))
split = jax.device_put(x, NamedSharding(mesh, P("rows")))
explicit = jax.make_mesh((2,), ("rows",), axis_types=(jax.sharding.AxisType.Explicit,))
typed = jax.device_put(x, NamedSharding(explicit, P("rows")))
with (getattr(jax, "set_mesh", None) or jax.sharding.use_mesh)(explicit):
    by_type = gradients(rms_norm, typed)
for found in gradients(rms_norm, split), gradients(mapped, x), by_type:
    for pair in zip(found, gradients(rms_norm, x)):
        np.testing.assert_allclose(*pair, atol=1e-5)
"""


def test_several_devices(built_kit):
    environment = {**os.environ, "JAX_NUM_CPU_DEVICES": "2"}
    subprocess.run(
        [sys.executable, "-c", SHARDED], cwd=built_kit, env=environment, check=True
    )
