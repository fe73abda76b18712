"""A replay gives what the code would give if it ran again, or is refused."""

import functools
import types

import numpy as np
import pytest
from helpers import import_generated

from gen_ops.runtime import Kernels, Tape, use
from gen_ops_lib import array_ops, control_ops, math_ops

UNSEEN = "which the tape did not see made"
HELD = "which a replay cannot replace"
TORCH = pytest.param("torch", marks=pytest.mark.slow)
WRITABLE = pytest.mark.parametrize("engine", ["numpy", TORCH], indirect=True)


@pytest.fixture(
    params=[
        "numpy",
        pytest.param("tensorflow", marks=pytest.mark.slow),
        TORCH,
    ]
)
def engine(request, imported, tmp_path):
    """An engine's `add` and `multiply` wrappers, and how it makes a tensor."""
    module = pytest.importorskip(request.param)
    if request.param == "torch":
        folder = imported("torch", "--only=aten::add.Tensor", "--only=aten::mul.Tensor")
        aten = import_generated(folder, tmp_path, backend="torch").aten
        parts = aten.add_tensor, aten.mul_tensor, module.tensor
    else:
        make = np.float32 if request.param == "numpy" else module.constant
        parts = math_ops.add, math_ops.multiply, make
    with use(request.param):
        yield types.SimpleNamespace(**dict(zip(("add", "multiply", "tensor"), parts)))


@pytest.mark.parametrize(
    "unseen", [lambda y: y * 2, lambda y: y[:1], np.asarray], ids=["*", "view", "array"]
)
def test_a_tensor_made_by_plain_code_is_refused(engine, unseen):
    x = engine.tensor([2.0])
    with Tape() as tape:
        derived = unseen(engine.multiply(x, x)[...])
        if isinstance(derived, np.ndarray) and hasattr(x, "grad"):
            derived = engine.tensor(derived)  # PyTorch's ops take no arrays
        y = engine.add(derived, x)
    assert float(tape.replay(y)[0]) == float(y[0])
    with pytest.raises(ValueError, match=UNSEEN):
        tape.replay(y, [(x, engine.tensor([3.0]))])


def test_a_constant_must_be_named_unless_it_is_fed_or_not_needed(engine):
    x, weight, other = (engine.tensor([value]) for value in (2.0, 10.0, 7.0))
    with Tape() as tape:
        y = engine.add(engine.multiply(x, weight), 1.0)
        engine.add(x, other)
    feed = x, engine.tensor([3.0])
    with pytest.raises(ValueError, match="name it in `constants`"):
        tape.replay(y, [feed])
    with pytest.raises(ValueError, match=UNSEEN):
        tape.replay(y, [feed], constants=[engine.tensor([10.0])])
    with pytest.raises(TypeError, match="constants must be a list"):
        tape.replay(y, [feed], constants=weight)
    assert float(tape.replay(y, [feed], constants=[weight])[0]) == 31
    assert float(tape.replay(y, [feed, (weight, other)])[0]) == 22


def test_an_unseen_tensor_is_refused_inside_a_list():
    x = np.float32([2])
    with Tape() as tape:
        joined = array_ops.concat([x, x * 2], 0)
        packed = math_ops.negative([[math_ops.sum(x, 0), x[0]]])
    for y in (joined, packed):
        with pytest.raises(ValueError, match=UNSEEN):
            tape.replay(y, [(x, [3.0])])


@WRITABLE
@pytest.mark.parametrize("through_a_view", [False, True])
@pytest.mark.parametrize("is_fed", [False, True])
def test_a_write_between_two_calls_is_refused(engine, through_a_view, is_fed):
    x = engine.tensor([2.0])
    with Tape() as tape:
        square = engine.multiply(x, x)
        target = square[:1] if through_a_view else square
        target += 1
        y = engine.add(square, x)
    with pytest.raises(ValueError, match="was changed in place before"):
        tape.replay(y, [(x, engine.tensor([3.0]))] if is_fed else [])


@pytest.mark.parametrize("is_first", [True, False])
def test_a_recorded_write_to_another_tensor_hides_no_plain_one(aten, is_first):
    torch = pytest.importorskip("torch")
    x = torch.tensor([2.0])
    with Tape() as tape:
        square, other = aten.mul_tensor(x, x), aten.neg(x)
        steps = [lambda: square.add_(1), lambda: aten.zero_(other)]
        for step in steps if is_first else steps[::-1]:
            step()
        y = aten.add_tensor(square, other)
    with pytest.raises(ValueError, match="was changed in place before"):
        tape.replay(y, [(x, torch.tensor([3.0]))])


@WRITABLE
def test_a_write_to_a_result_is_refused(engine):
    x = engine.tensor([2.0])
    with Tape() as tape:
        y = engine.multiply(x, x)
        y += 1
    with pytest.raises(ValueError, match="was changed in place"):
        tape.replay(y, [(x, engine.tensor([3.0]))])


@WRITABLE
def test_a_constant_that_changes_after_the_recording_has_its_new_value(engine):
    x, weight = engine.tensor([2.0]), engine.tensor([10.0])
    with Tape() as tape:
        y = engine.multiply(x, weight)
    weight += 1
    assert (
        float(tape.replay(y, [(x, engine.tensor([3.0]))], constants=[weight])[0]) == 33
    )


@pytest.mark.slow
def test_an_assignment_to_a_variable_between_two_calls_is_refused():
    tf = pytest.importorskip("tensorflow")
    x, total = tf.constant([2.0]), tf.Variable([0.0])
    with use("tensorflow"), Tape() as tape:
        total.assign(math_ops.add(total, x))
        y = math_ops.add(total, x)
    with pytest.raises(ValueError, match=UNSEEN):
        tape.replay(y, [(x, [3.0])], "tensorflow")


class Adder:
    def __init__(self, amount):
        self.amount = amount

    def __call__(self, value):
        return [math_ops.add(value, self.amount)]


def add_to(amount, value):
    return [math_ops.add(value, amount)]


def through_a_global(amount):
    return eval("lambda value: add_to(amount, value)", {**globals(), "amount": amount})


def through_another_function(amount):
    inner = {"adders": [lambda value: add_to(amount, value)]}
    return lambda value: inner["adders"][0](value)


HOLDERS = {
    "closure": lambda amount: lambda value: add_to(amount, value),
    "default": lambda amount: lambda value, amount=amount: add_to(amount, value),
    "partial": lambda amount: functools.partial(add_to, amount),
    "object": Adder,
    "method": lambda amount: Adder(amount).__call__,
    "global": through_a_global,
    "nested": through_another_function,
}


@pytest.mark.parametrize("holding", HOLDERS.values(), ids=HOLDERS)
def test_a_tensor_that_a_function_holds(holding):
    x, weight = np.float32([2]), np.float32([10])

    def replayed(choose, feeds=(), constants=()):
        with Tape() as tape:
            branch = holding(choose())
            (y,) = control_ops.if_(True, [x], ["float32"], branch, branch)
        return tape.replay(y, feeds, constants=constants)

    feeds = [(x, [3.0])]
    for choose in (lambda: x, lambda: math_ops.multiply(x, x), lambda: weight):
        with pytest.raises(ValueError, match=HELD):
            replayed(choose, feeds)
    with pytest.raises(ValueError, match=HELD):
        replayed(lambda: x, feeds, constants=[x])
    assert replayed(lambda: weight, feeds, constants=[weight]) == 13
    assert replayed(lambda: math_ops.multiply(x, x)) == 6


def test_a_function_that_holds_no_tensor_is_replayed():
    x, branch = np.float32([2]), Adder(10)
    with Tape() as tape:
        (y,) = control_ops.if_(True, [x], ["float32"], branch, branch)
    assert tape.replay(y, [(x, [3.0])]) == 13


def test_a_tensor_given_as_an_attr():
    x = np.float32([2])
    with Tape() as tape:
        doubled = x * 2
        y = math_ops.add(x, array_ops.constant(doubled))
    with pytest.raises(ValueError, match=f"the attr value of Const.*{HELD}"):
        tape.replay(y, [(x, [3.0])])
    assert tape.replay(y, [(x, [3.0])], constants=[doubled]) == 7


SHIFT = """
ops:
  - name: Shift
    inputs: [{name: x, type: float32}]
    outputs: [{name: y, type: float32}]
    attrs: [{name: by, type: %s}]
"""


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("object(typing.Any)", lambda x: {"amount": x}),
        ("float", lambda x: x[0]),
        ("list(float)", lambda x: x),
        ("list(float)", list),
    ],
    ids=["object", "scalar", "array", "list of scalars"],
)
def test_a_tensor_that_becomes_another_kind_of_attr(build, kind, given):
    shift, x = build(SHIFT % kind).shift, np.float64([2])
    with Kernels() as backend, Tape() as tape:
        backend.register("Shift")(lambda x, by: x)
        backend.register("Neg")(lambda x: -x)
        y = shift(1.0, given(math_ops.negative(x)))
    with pytest.raises(ValueError, match=f"the attr by of Shift.*{HELD}"):
        tape.replay(y, [(x, np.float64([3]))], backend)


def test_a_result_given_for_an_int_attr():
    x = np.int32([1, 1])
    with Tape() as tape:
        parts = array_ops.split([1, 2, 3, 4], 0, math_ops.sum(x, 0))
    with pytest.raises(ValueError, match=f"the attr num_split of Split.*{HELD}"):
        tape.replay(parts, [(x, [2, 2])])
