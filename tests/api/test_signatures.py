"""The keys and types that let wrappers look like an engine's own API."""

import inspect
import json
import re
import sys
import types
from decimal import Decimal

import jsonschema
import numpy as np
import pytest
import yaml
from helpers import (
    CASES,
    assert_lints_clean,
    folder_of,
    import_generated,
    python,
    recorded,
    write,
)

from gen_ops.runtime import (
    Graph,
    Kernels,
    Tape,
    decompose,
    decomposition,
    spec_of,
    use,
    wrappers,
)

FILE = CASES / "signatures.yaml"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signatures")
    return import_generated(FILE, folder, backend="numpy", flat=True, node_names=False)


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


@pytest.mark.slow
def test_signatures(package):
    assert {key: f.__name__ + signature(f) for key, f in wrappers(package).items()} == {
        "clip": "clip(x, /, min=None, max=None, *, out=None)",
        "count_nonzero": "count_nonzero(x, /, *, axis=None)",
        "lab::sub.Tensor": "sub_tensor(self, other, *, alpha=1)",
        "lab::sub.ScalarList": "sub_scalar_list(self, alpha, other)",
        "index": "index(x, *indices, mask=None, mode=None)",
        "configure": "configure(size, device='cpu', *, grid=((1,), (2, 3)), gain=(1+2j), step=2.0, dtype='posit8')",
    }
    spec = spec_of(package.sub_tensor)
    assert (spec.name, spec.overload, spec.order) == (
        "sub",
        "Tensor",
        ("self", "other", "*", "alpha"),
    )
    assert_lints_clean(folder_of(package))


def test_a_signature_wins_and_the_name_follows_as_a_keyword(build):
    text = """
    ops:
      - name: A
        arg_order: [x, y]
        order: (x, k, y)
        signature: y, x, k,
        inputs: [{name: x, type: any}, {name: y, type: any}]
        outputs: [{name: z, type: any, variadic: true}]
        attrs: [{name: k, type: int, rename_to: size}]
    """
    assert (
        signature(build(text, positional_attrs=True).a)
        == "(y, x, size, *, output_count=None, name=None)"
    )
    ops = build(text + "overrides: [{name: A, signature: '(k, /, *, x, y)'}]")
    assert signature(ops.a) == "(size, /, *, x, y, output_count=None, name=None)"


def test_overrides_pick_an_overload(build):
    ops = build("""
    ops: [{name: add, domain: d}, {name: add, domain: d, overload: out, x-a: 1, x-b: 1}]
    overrides:
      - {name: add, endpoints: [plus]}
      - {name: add, overload: out, endpoints: [into], x-b: 2}
    """)
    assert wrappers(ops) == {"d::add": ops.plus, "d::add.out": ops.into}
    assert spec_of(ops.into).extra == {"x-a": 1, "x-b": 2}


def test_attr_values_reach_the_backend_in_their_own_type(package):
    def sent(*args, **kwargs):
        return repr(list(recorded(package.configure, *args, **kwargs).attrs.values()))

    assert sent(None) == "[None, 'cpu', ((1,), (2, 3)), (1+2j), 2.0, 'posit8']"
    given = {"grid": [np.int8([4]), []], "gain": 2, "step": 3, "dtype": np.int8}
    assert (
        sent(np.int8(1), Decimal(1), **given)
        == "[1, Decimal('1'), ((4,), ()), (2+0j), 3, 'int8']"
    )
    for alpha in (True, 2, 2.0, 2j):
        assert repr(recorded(package.sub_tensor, 1, 2, alpha=alpha).attrs) == repr(
            {"alpha": alpha}
        )
    assert recorded(package.count_nonzero, 1, axis=[0]).attr(
        "axis", "int|list(int)"
    ) == (0,)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: p.configure(1.5), TypeError, "size must be an int or None, not 1.5"),
        (lambda p: p.configure(0), ValueError, "size must be at least 1"),
        (
            lambda p: p.configure(1, grid=[1]),
            TypeError,
            "each item a list, each item an int",
        ),
        (
            lambda p: p.configure(1, gain=True),
            TypeError,
            "gain must be a complex number",
        ),
        (
            lambda p: p.configure(1, step=1j),
            TypeError,
            "step must be an int or a float",
        ),
        (lambda p: p.configure(1, dtype="posit9"), ValueError, "dtype must be a dtype"),
        (lambda p: p.sub_tensor(1, 2, alpha="1"), TypeError, "alpha must be a number"),
        (
            lambda p: p.count_nonzero(1, axis=[0.5]),
            TypeError,
            "an int or a list, each item an int",
        ),
        (lambda p: p.index(1, mode="warp"), ValueError, "one of 'wrap', 'clip'"),
        (lambda p: p.index(1, 0.5), TypeError, "indices must be int64 data"),
        (
            lambda p: p.clip(np.int8(1)),
            TypeError,
            "any floating dtype or 'posit8', not 'int8'",
        ),
    ],
)
def test_wrong_calls(package, call, error, message):
    with pytest.raises(error, match=message):
        call(package)


def test_scalars_and_gaps_reach_a_kernel_as_they_are(package):
    seen = []

    class Arrays(Kernels):
        def convert(self, value, dtype):
            return np.array(value, dtype)

    backend = Arrays()
    backend.register("clip")(lambda x, low, high, out: seen.append((low, high)) or x)
    backend.register("index")(
        lambda x, indices, mask: seen.append(indices) or (None, "p")
    )
    x = np.float32([1])
    with Graph() as graph:
        y = package.clip(graph.input("x", "float32"), 2**70, True)
        result = package.index(y, None, 3)
    with use(backend), Tape() as tape:
        package.clip(x, 2**70, True)
        assert package.index(x, None, 3) == (None, "p")
    assert graph.run(result.path, {"x": x}, backend) == "p"
    assert repr(seen) == repr([(2**70, np.array(True)), [None, np.array(3)]] * 2)
    assert "index(clip, [None, 3], None)" in str(tape) and graph.to_dot()


def test_a_result_that_holds_none_replays(package):
    backend = Kernels()
    backend.register("index")(lambda x, indices, mask: (None, "p"))
    with use(backend), Tape() as tape:
        result = package.index(np.float32([1]))
    assert tape.replay(result, backend=backend) == (None, "p")


@pytest.mark.slow
def test_a_generic_class_passes_mypy(build):
    ops = build(
        "ops: [{name: A, attrs: [{name: f, type: object(collections.abc.Callable)}]}]"
    )
    assert_lints_clean(folder_of(ops))


def test_own_dtypes(package, build):
    posit = types.SimpleNamespace(dtype=types.SimpleNamespace(name="posit8"))
    with Kernels() as backend:
        backend.register("clip")(lambda *inputs, T: T)
        assert package.clip(posit) == "posit8"
    with Graph() as graph:
        assert package.clip(graph.input("x", "posit8"), out=1.0).dtype == "posit8"
    other = build("ops: [{name: A, attrs: [{name: t, type: type}]}]")
    with pytest.raises(ValueError, match="must be a dtype"):
        recorded(other.a, "posit8")


def test_the_words_for_groups_are_free_elsewhere(build):
    ops = build("""
    ops:
      - name: A
        inputs: [{name: x, type: numeric}]
        attrs:
          - {name: numeric, type: type, allowed: [Unsigned]}
          - {name: k, type: string, allowed: [signed], default: signed}
    """)
    assert recorded(ops.a, 1).attrs == {"numeric": "uint8", "k": "signed"}


def test_a_class_is_never_imported(build):
    ops = build(
        "ops: [{name: A, attrs: [{name: absent, type: object(absent.sub.Thing)}]}]"
    )
    assert (
        ops.a.__annotations__["absent"] == "absent.sub.Thing"
        and "absent" not in sys.modules
    )
    value = [1]
    assert recorded(ops.a, value).attrs["absent"] is value


def test_own_keys(package, build, tmp_path):
    spec = spec_of(package.clip)
    assert (spec.extra, spec.inputs[0].extra, spec.attrs[0].extra) == (
        {"x-cost": 3},
        {"x-role": {"main": True}},
        {},
    )
    uses = '# {{ module.extra["x-owner"] }} {{ function.extra["x-a"] }} {{ function.parameter_extra.k["x-b"] }}'
    write(
        tmp_path / "t/function.py.jinja",
        f'{{% extends "gen_ops/function.py.jinja" %}}{{% block decorators %}}{uses}{{% endblock %}}',
    )
    text = "{x-owner: no, ops: [{name: A, x-a: [1.5, '2', null], attrs: [{name: k, type: int, x-b: 010}]}]}"
    ops = build(text, templates=tmp_path / "t")
    assert "# no [1.5, '2', None] 10\n" in inspect.getsource(ops)


def test_python_values_in_recordings(package):
    backend = Kernels()
    backend.register("count_nonzero")(lambda x, axis: int(np.count_nonzero(x)))
    backend.register("lab::sub.Tensor")(lambda x, y, alpha: x - y * alpha)
    x, other = np.float32([1, 2]), np.float32([0, 5])
    with Graph() as graph:
        count = package.count_nonzero(value := graph.input("x", "float32"))
        y = package.sub_tensor(value, count)
        with pytest.raises(TypeError, match="no data yet to compare with 2"):
            assert count != 2
        with pytest.raises(TypeError, match="alpha must be a number"):
            package.sub_tensor(value, value, alpha=count)
        with pytest.raises(
            TypeError, match="device is an attr, so it must be known now"
        ):
            package.configure(1, count)
    assert repr(graph.run([count, y], {"x": other}, backend)) == repr([1, other - 1])
    with use(backend), Tape() as tape:
        count = package.count_nonzero(x)
    assert tape.replay(count, [(x, other)], backend) == 1
    for later in (
        lambda n: package.sub_tensor(x, n),
        lambda n: package.sub_tensor(x, x, alpha=n),
        lambda n: package.sub_tensor(x, n + 0.5),
        lambda n: package.sub_tensor(x, x, alpha=n / 4),
    ):
        with use(backend), Tape() as tape:
            y = later(package.count_nonzero(x))
        assert tape.replay(y, [(x, x * 1)], backend).tolist() == y.tolist()
        with pytest.raises(ValueError, match="now gives 1 in place of 2"):
            tape.replay(y, [(x, other)], backend)


def test_a_decomposition_may_copy_the_signature(package):
    decomposition(package.clip)(lambda x, /, min, max, *, out: (min, max))
    decomposition(package.index)(lambda x, *indices, mask, mode: (len(indices), mode))
    with decompose():
        assert package.clip([1.0], 0) == (0, None)
        assert package.index(1, None, 2, mode="wrap") == (2, "wrap")


def test_methods(package):
    class Tensor(package.TensorMethods):
        dtype = "float32"

    class Stranger:
        def __rsub__(self, other):
            return "the stranger's"

    t, u = Tensor(), Tensor()
    with Kernels() as backend:
        backend.register("lab::sub.Tensor")(lambda x, y, alpha: [id(x), id(y), alpha])
        backend.register("count_nonzero")(lambda x: 7)
        backend.register("index")(lambda x, indices, mask: (len(indices), None))
        assert t - u == t.sub(u) == (t == u) == [id(t), id(u), 1]
        assert 2 - t == [id(2), id(t), 1] and t.sub(other=u, alpha=3)[2] == 3
        assert len(t) == 7 and t.index(0, None).found == 2
        assert t - Stranger() == "the stranger's" and (t == "text") is False
        with pytest.raises(TypeError, match="unsupported operand"):
            "text" - t
        listed = [1]
        assert (listed - t)[1:] == [id(t), 1] and (t - listed)[0] == id(t)
        assert {t: 1}[t] == 1
        t -= u
        assert t[1] == id(u)
    assert signature(Tensor.clip) == "(self, min=None, max=None, *, out=None)"


def test_flat(package, cli, tmp_path):
    assert package.clip is package.signatures.clip and "clip" in package.__all__
    cases = {
        "ops: [{name: A}, {name: B, endpoints: [m.a]}]": "ops.a and m.a would both be a",
        "ops: [{name: Ops}]": "",
        "ops: [{name: M}, {name: B, endpoints: [m.b]}]": "a module and the function ops.m",
        "ops: [{name: A, endpoints: [a, m.a]}, {name: B, endpoints: [n.a], visibility: hidden}]": "",
    }
    for text, message in cases.items():
        write(tmp_path / "ops.yaml", text)
        status, _, found = cli("generate", "ops.yaml", "-o", "out", "--flat")
        assert status == 2 * bool(message) and message in found
    write(
        tmp_path / "pyproject.toml", "[tool.gen-ops]\nflat = true\nnode-names = false"
    )
    assert cli("generate", "ops.yaml", "-o", "out").status == 0
    assert (
        python("-c", "import out, inspect; print(inspect.signature(out.a))")
        == "() -> 'None'\n"
    )


def test_the_other_commands(cli, tmp_path):
    shown = cli("show", "clip", FILE).out + cli("show", "lab::sub.Tensor", FILE).out
    cli("docs", FILE, "-o", "docs")
    page = (tmp_path / "docs/signatures.md").read_text()
    for text in (
        "    /,",
        "Of any floating dtype or `posit8`",
        "x-cost",
        "__rsub__",
        "passed as it is",
    ):
        assert text in shown and text in page
    assert "the signature (x, /, min, max, *, out) is set at" in shown
    assert "lab::sub.ScalarList" in page and ") -> int: ..." in page
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").out))
    assert validator.is_valid(yaml.safe_load(FILE.read_text()))
    assert not validator.is_valid(
        yaml.safe_load(FILE.read_text().replace("int | float", "int | flaot"))
    )


CALLER = """\
import decimal, pathlib
import numpy as np
import PACKAGE as p
class T(p.TensorMethods): ...
count: int = p.count_nonzero([1], axis=(0, 1)) + len(T())
path: pathlib.Path = T().index(None, [1], mode="wrap").path
p.configure(None, decimal.Decimal(1), grid=[[1]], gain=1j, step=1)
(2 - T()).shape, p.clip([1.0], 1, 2.5).shape, p.sub_tensor(1, 2, alpha=True)
p.clip(x=[1.0])
p.configure(1.5)
p.configure(1, pathlib.Path())
p.configure(1, grid=[1])
p.index([1], mode="warp")
p.index([1]).found.shape
text: str = p.count_nonzero([1])
T().sub(1, alpha="1")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]],
    ids=lambda c: c[0],
)
def test_type_checkers(package, command):
    folder = folder_of(package)
    write(folder.parent / "caller.py", CALLER.replace("PACKAGE", package.__name__))
    report = python(
        "-m", *command, "caller.py", folder.name, cwd=folder.parent, status=1
    )
    errors = set(re.findall(r"(\w+)\.py:(\d+):.* error", report))
    assert errors == {("caller", str(line)) for line in range(9, 17)}, report
