"""An op either imports and behaves as in `torch.ops`, or is left out with a warning."""

import contextlib
import itertools
import re
import typing

import pytest
from helpers import import_generated, write

from gen_ops.runtime import Tape, wrappers

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

BASES = [
    "Tensor",
    "int",
    "SymInt",
    "float",
    "SymFloat",
    "bool",
    "SymBool",
    "str",
    "Scalar",
    "complex",
    "ScalarType",
    "Layout",
    "MemoryFormat",
    "Device",
    "Generator",
    "Dimname",
    "QScheme",
    "Any",
]
TYPES = [base + ending for base in BASES for ending in ("", "?", "[]", "[2]", "[]?")]
DEFAULTS = [
    r"None",
    r"True",
    r"False",
    r"0",
    r"1",
    r"-1",
    r"99",
    r"9223372036854775807",
    r"0.0",
    r"1.5",
    r"1e3",
    r"1e999",
    r"1j",
    r'""',
    r'"a"',
    r'"cpu"',
    r'"\377"',
    r"[]",
    r"[1]",
    r"[1,2]",
    r"[1.5]",
    r"[True]",
    r"[None]",
    r"long",
    r"float",
    r"strided",
    r"contiguous_format",
    r"Mean",
]


def is_accepted(schema):
    try:
        return bool(torch._C.parse_schema(schema, allow_typevars=False))
    except (RuntimeError, ValueError, IndexError):
        return False


def kernel(x, k, last):
    """PyTorch passes a default to a Python kernel only if a later argument is set."""
    x.received = str(k) if isinstance(k, torch.device) else k
    return x


def received(function):
    x = torch.ones(1)
    with contextlib.suppress(RuntimeError, TypeError):  # a default is checked when used
        function(x, last=1)
    return getattr(x, "received", "the call was refused")


def test_every_pair_of_type_and_default(cli, tmp_path):
    pairs = itertools.product(TYPES, DEFAULTS)
    schemas = {
        f"f{n}": f"f{n}(Tensor x, {kind} k={default}, int last=0) -> Tensor"
        for n, (kind, default) in enumerate(pairs)
    }
    schemas = {name: text for name, text in schemas.items() if is_accepted(text)}
    lines = [f"pairs::{text}" for text in schemas.values()]
    write(tmp_path / "schemas.txt", "\n".join(lines))
    status, _, said = cli("import", "torch", "schemas.txt", "-o", "opdefs")
    assert status == 0 and ".yaml" not in said
    warned = re.findall(r"schemas.txt:(\d+):1: warning: left out pairs::(\w+): ", said)
    assert all(lines[int(n) - 1].startswith(f"pairs::{name}(") for n, name in warned)
    functions = wrappers(import_generated("opdefs", tmp_path, backend="torch"))
    kept = {key.removeprefix("pairs::") for key in functions}
    assert kept == schemas.keys() - {name for _, name in warned}
    assert len(schemas) > 900 and len(kept) > 300

    different = []
    with torch.library._scoped_library("pairs", "DEF") as library:
        for name in kept:
            library.define(schemas[name])
            library.impl(name, kernel, "CompositeExplicitAutograd")
            wanted = received(getattr(torch.ops.pairs, name).default)
            direct = received(functions[f"pairs::{name}"])
            with Tape():
                chained = received(functions[f"pairs::{name}"])
            if not wanted == direct == chained:
                different.append((schemas[name], wanted, direct, chained))
    assert different == []


ODD = """
odd::unset(Tensor x, bool causal=None, float k=None, int n=None) -> Tensor
odd::late(Tensor x, int k=1, int[] dims) -> Tensor
odd::rounded(Tensor x, int mode=1.0, bool flag=0, SymInt n=1e3) -> Tensor
odd::nothing(Tensor(a!) x) -> None
odd::sizes(SymInt n) -> int[]
odd::moments(Tensor x) -> (Tensor mean, Tensor std)
odd::minus(Tensor left, Tensor right) -> Tensor
odd::absent(int n) -> bool
"""


@pytest.fixture(scope="module")
def odd(imported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    definitions = imported("torch", write(folder / "schemas.txt", ODD))
    return import_generated(definitions, folder, backend="torch").odd


@pytest.fixture
def register():
    """Gives an op its kernel, and the schema that was imported unless told another."""

    def call(name, function, schema=None):
        library.define(schema or re.search(rf"odd::({name}\(.*)", ODD)[1])
        library.impl(name, function, "CompositeExplicitAutograd")

    with torch.library._scoped_library("odd", "DEF") as library:
        yield call


def test_a_default_of_none_does_not_become_false_or_fail(odd, register):
    seen, x = [], torch.ones(1)
    register("unset", lambda x, *rest: seen.append(rest) or x)
    odd.unset(x)
    odd.unset(x, k=2.0)
    odd.unset(x, False, n=1)
    assert seen == [(), (None, 2.0), (False, None, 1)]


def test_a_default_before_a_required_list_is_dropped(odd, register):
    register("late", lambda x, k, dims: x * k * dims[0])
    assert odd.late(torch.ones(1), 2, dims=[3]) == 6
    with pytest.raises(TypeError, match="missing 1 required positional argument: 'k'"):
        odd.late(torch.ones(1), dims=[3])


def test_a_default_takes_the_type_of_its_argument(odd, register):
    register("rounded", lambda x, mode=1, flag=False, n=1000: x + mode + flag + n)
    assert repr(odd.rounded.__defaults__) == "(1, False, 1000)"
    assert odd.rounded(torch.ones(1)) == 1002


def test_a_result_of_none_is_no_result(odd, register):
    register("nothing", lambda x: x.add_(1) and None)
    x = torch.zeros(1)
    assert odd.nothing(x) is None and x == 1


def test_annotations_resolve_and_a_list_of_ints_is_a_list(odd, register):
    register("sizes", lambda n: [n])
    wanted = {"n": int | torch.SymInt, "return": list[int]}
    assert typing.get_type_hints(odd.sizes) == wanted and odd.sizes(3) == [3]


def test_results_that_changed_places_are_refused(odd, register):
    now = "moments(Tensor x) -> (Tensor std, Tensor mean)"
    register("moments", lambda x: (x.std(), x.mean()), now)
    with pytest.raises(RuntimeError, match=r"outputs \(mean, std\), but PyTorch has"):
        odd.moments(torch.ones(2))


def test_a_build_may_name_its_arguments_differently(odd, register):
    register("minus", lambda a, b: a - b, "minus(Tensor a, Tensor b) -> Tensor")
    assert odd.minus(right=torch.ones(1), left=torch.zeros(1)) == -1


def test_an_op_that_this_build_lacks_raises_what_torch_ops_raises(odd):
    with pytest.raises(AttributeError, match="has no op odd::absent"):
        odd.absent(1)
