import inspect
import pickle
import warnings

import pytest
from helpers import assert_lints_clean, folder_of, import_generated, write

from gen_ops.runtime import spec_of

tf = pytest.importorskip("tensorflow")

pytestmark = pytest.mark.slow

OPS = """
ops:
  - name: LeakyRelu
    endpoints: [leaky_relu, {name: old_relu, deprecated: true}]
    inputs: [{name: features, type: T}]
    outputs: [{name: y, type: T}]
    attrs: [{name: alpha, type: float, default: 0.5}, {name: T, type: type}]
  - name: AddN
    deprecated: Add them yourself.
    inputs: [{name: inputs, type: T, count: N}]
    outputs: [{name: sum, type: T}]
    attrs: [{name: N, type: int}, {name: T, type: type}]
  - name: Cast
    signature: (x, /, *, Truncate, DstT)
    inputs: [{name: x, type: SrcT}]
    outputs: [{name: y, type: DstT}]
    attrs:
      - {name: SrcT, type: type}
      - {name: Truncate, type: bool, default: false}
      - {name: DstT, type: type}
"""


class Masked(tf.experimental.ExtensionType):
    values: tf.Tensor
    mask: tf.Tensor


@pytest.fixture
def ops(build):
    return build(OPS, backend="tensorflow", dispatch=True)


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
def test_ragged_tensors_reach_their_handler(ops, wrap):
    ragged = tf.ragged.constant([[-2.0], [4.0, -4.0]])
    with pytest.raises(ValueError, match="not this RaggedTensor.*--dispatch"):
        ops.leaky_relu(ragged)

    @tf.experimental.dispatch_for_api(ops.leaky_relu, {"features": tf.RaggedTensor})
    def on_ragged(features, *, alpha=0.5):
        return features.with_flat_values(
            ops.leaky_relu(features.flat_values, alpha=alpha)
        )

    relu = wrap(ops.leaky_relu)
    assert relu(ragged).to_list() == [[-1], [4, -2]]
    assert relu(features=ragged, alpha=0.25, name="a").to_list() == [[-0.5], [4, -1]]
    assert relu(tf.constant(-2.0)) == -1
    tf.experimental.unregister_dispatch_for(on_ragged)
    with pytest.raises(ValueError, match="dense tensors"):
        ops.leaky_relu(ragged)


def test_a_required_keyword_after_a_default(ops):
    @tf.experimental.dispatch_for_api(ops.cast)
    def on_masked(x: Masked, /, *, Truncate=False, DstT, name=None):
        return Masked(ops.cast(x.values, DstT=DstT), x.mask)

    assert ops.cast(Masked(1.0, True), DstT=tf.int32).values.dtype == tf.int32
    assert ops.cast(1.0, DstT=tf.int32).dtype == tf.int32
    with pytest.raises(TypeError, match="missing 1 required keyword-only.*DstT"):
        ops.cast(1.0)


def test_a_deprecated_function_dispatches_and_warns_its_caller(ops):
    @tf.experimental.dispatch_for_api(ops.add_n, {"inputs": list[Masked]})
    def on_masked(inputs):
        return "handled"

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert ops.add_n([Masked(1.0, True)]) == "handled"
        assert ops.add_n([1.0, 2.0]) == 3
    assert [warning.filename for warning in caught] == [__file__] * 2


def test_the_older_kind_of_dispatcher(ops):
    class Handler(tf.__internal__.dispatch.OpDispatcher):
        def handle(self, args, kwargs):
            return "handled" if args == ("text",) else self.NOT_SUPPORTED

    Handler().register(ops.leaky_relu)
    assert ops.leaky_relu("text", alpha="wrong") == "handled"
    with pytest.raises(TypeError, match="alpha must be a float"):
        ops.leaky_relu(1.0, alpha="wrong")


def test_the_functions_are_otherwise_the_same(ops, build):
    plain = build(OPS, backend="tensorflow")
    assert inspect.signature(ops.cast) == inspect.signature(plain.cast)
    assert spec_of(ops.cast).name == "Cast"
    assert pickle.loads(pickle.dumps(ops.cast)) is ops.cast
    assert not hasattr(plain.cast, "__wrapped__")
    assert_lints_clean(folder_of(ops))


def test_a_standalone_package_dispatches(tmp_path):
    options = {"backend": "tensorflow", "dispatch": True, "standalone": True}
    ops = import_generated(write(tmp_path / "ops.yaml", OPS), tmp_path, **options).ops
    handle = tf.experimental.dispatch_for_api(ops.leaky_relu, {"features": Masked})
    handle(lambda *args, **kwargs: "handled")
    assert ops.leaky_relu(Masked(1.0, True)) == "handled"


def test_other_backends_refuse_the_flag(cli, tmp_path):
    write(tmp_path / "ops.yaml", OPS)
    outcome = cli("generate", "ops.yaml", "-o", "out", "--dispatch")
    assert outcome.status == 2 and "needs --backend tensorflow" in outcome.err
