"""Dtypes, `allowed` and `minimum` refuse the same calls as in the default style."""

import pytest
from helpers import import_generated
from torch_files import Lab, assert_mergeable

torch = pytest.importorskip("torch")

LIMITED = r"""
module: limited
ops:
  - name: f
    domain: LAB
    inputs:
      - {name: x, type: T}
      - {name: rest, type: T, count: N}
      - {name: masks, type: bool, count: N, optional: true}
      - {name: index, type: int64 | none, default: null}
    attrs:
      - {name: T, type: type, allowed: [floating]}
      - {name: N, type: int, minimum: 1}
      - {name: mode, type: string, allowed: [soft, "{h}a\"r'd\\"], default: soft}
      - {name: len, type: int, minimum: 1, optional: true}
      - {name: dims, type: list(int), allowed: [0, 1], minimum: 1, default: [0]}
      - {name: k, type: int | list(int), minimum: 2, allowed: [1, 2, 3], default: 2}
      - {name: dtype, type: type, allowed: [int64, string], default: int64}
"""
SCHEMA = (
    "f(Tensor x, Tensor[] rest, Tensor[]? masks, Tensor? index, str mode, int? len, "
    "int[] dims, int[2] k, ScalarType dtype) -> ()"
)
F, D, B, I = (torch.ones(1, dtype=d) for d in (torch.float32, float, bool, int))


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("limited"))
    lab.define(SCHEMA)
    plain = lab.load(LIMITED)
    chain = import_generated(lab.folder / "opdefs", lab.folder, backend="torch").limited
    return lab, plain, chain


GOOD = [
    {},
    {"x": D, "rest": [D, D], "masks": (B, B), "index": I},
    {"mode": "{h}a\"r'd\\", "len": 1, "dims": [1, 0], "k": [1, 3]},
]


@pytest.mark.parametrize("change", GOOD)
def test_good_calls_reach_the_op(styles, change):
    lab, *modules = styles
    lab.calls.clear()
    for module in modules:
        module.f(**{"x": F, "rest": [F], **change})
    ours, theirs = map(repr, lab.calls)
    assert ours == theirs


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (
            {"x": I, "rest": [I]},
            TypeError,
            "dtype of x and rest must be one of torch.f",
        ),
        ({"rest": [F, D]}, TypeError, "x and rest must have one dtype"),
        (
            {"masks": [F]},
            TypeError,
            "dtype of masks must be torch.bool, not torch.float32",
        ),
        ({"index": F}, TypeError, "dtype of index must be torch.int64"),
        ({"rest": []}, ValueError, "length of rest must be at least 1, not 0"),
        ({"masks": [B, B]}, ValueError, "masks must be as long as rest, not 2"),
        (
            {"mode": "hard"},
            ValueError,
            r"mode must be one of 'soft', '\{h}.*, not 'hard'",
        ),
        ({"len": 0}, ValueError, "len must be at least 1, not 0"),
        ({"dims": [0, 2]}, ValueError, "each item of dims must be one of 0, 1"),
        ({"dims": []}, ValueError, "length of dims must be at least 1"),
        ({"k": 1}, ValueError, "k must be at least 2, not 1"),
        ({"k": 4}, ValueError, "k must be one of 1, 2, 3, not 4"),
        ({"k": [2, 4]}, ValueError, "each item of k"),
        ({"k": [2]}, ValueError, "length of k must be at least 2"),
        (
            {"dtype": torch.int32},
            ValueError,
            "dtype must be torch.int64, not torch.int32",
        ),
    ],
)
def test_bad_calls_do_not(styles, change, error, message):
    lab, plain, chain = styles
    lab.calls.clear()
    arguments = {"x": F, "rest": [F], **change}
    with pytest.raises(error, match=rf"^f\(\): .*{message}"):
        plain.f(**arguments)
    with pytest.raises(error):
        chain.f(**arguments)
    assert lab.calls == []


@pytest.mark.slow
def test_checks_can_be_traced(styles):
    _, plain, _ = styles

    def model(x, mode):
        plain.f(x, [x], mode=mode)
        return x + 1

    assert torch.compile(model, backend="eager", fullgraph=True)(F, "soft") == 2
    with pytest.raises(ValueError, match="mode must be"):
        torch.compile(model, backend="eager")(F, "hard")
    graph = torch.fx.symbolic_trace(lambda x: model(x, "soft"))
    assert ".f.default(x, [x]" in graph.code


@pytest.mark.slow
def test_checks_pass_the_linters(styles):
    assert_mergeable(styles[1])
