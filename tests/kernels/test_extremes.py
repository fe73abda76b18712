"""One package with many ops, many arguments, awkward names and all of the arithmetic."""

import itertools
import math

import pytest
import yaml
from helpers import import_generated, program, write

from gen_ops.cli import main

pytestmark = pytest.mark.slow

SIZES = [
    "a // b",
    "a % b",
    "ceil_div(a, b)",
    "-a * b",
    "min(a, b, 3) - max(a, -b)",
    "v[-2] + a",
]
CHECKS = [
    "a < b <= 3 or not flag",
    "b != 0 and a // b > 0",
    "p // q == 2 or p % q > a",
    "not p < q",
    "ceil_div(p, q) * a >= min(p, q)",
    "a == p",
]
ATTRS = [
    *({"name": name, "type": "int"} for name in "ab"),
    *({"name": name, "type": "float", "default": 1} for name in "pq"),
    {"name": "flag", "type": "bool", "default": True},
    {"name": "v", "type": "list(int)", "default": [5, 6, 7]},
]
PARAMETERS = "Context&, int64_t, int64_t, double, double, bool, Ints, Out<bool>"
MANY = 64
DEFAULTS = {
    "huge": 1e300,
    "tiny": 5e-324,
    "nan": math.nan,
    "low": -math.inf,
    "least": -(2**63),
    "text": '*/ ??/ \0 ${x} "\n',
    "in": [-(2**63), 2**63 - 1],
    "T": 1.5,
}


def definitions():
    def tensor(name, shape=(), dtype="bool"):
        return {"name": name, "type": dtype, "shape": list(shape)}

    for index, size in enumerate(SIZES):
        op = {"attrs": ATTRS, "outputs": [tensor("y", [0, size])]}
        yield {"name": f"size{index}", **op}, f"void size{index}({PARAMETERS}) {{}}"
    for index, check in enumerate(CHECKS):
        op = {"attrs": ATTRS, "outputs": [tensor("y", [0])], "checks": [check]}
        yield {"name": f"check{index}", **op}, f"void check{index}({PARAMETERS}) {{}}"
    for index in range(MANY):
        op = {"name": f"number{index}", "outputs": [tensor("y", dtype="int32")]}
        yield op, f"void number{index}(Context&, Out<int32_t> y) {{ y[0] = {index}; }}"
    numbers = range(MANY)
    wide = {
        key: [tensor(f"{key}{i}", ["..."], "int32") for i in numbers]
        for key in ("inputs", "outputs")
    }
    parameters = [
        *(f"In<int32_t> x{i}" for i in numbers),
        *(f"Out<int32_t> y{i}" for i in numbers),
    ]
    body = "".join(f"y{i}[0] = x{MANY - 1 - i}[0];" for i in numbers)
    yield {
        "name": "wide",
        **wide,
    }, f"void wide(Context&, {', '.join(parameters)}) {{ {body} }}"

    kinds = {float: "float", int: "int", str: "string", list: "list(int)"}
    awkward = {
        "name": "if",
        "summary": 'Ends a docstring """ and a comment */ \\',
        "inputs": [tensor(name) for name in ("name", "T", "Größe 1", "torch", "None")],
        "outputs": [tensor("name", [8], "float64"), tensor("0", dtype="int64")],
        "attrs": [
            {"name": k, "type": kinds[type(v)], "default": v}
            for k, v in DEFAULTS.items()
        ],
    }
    yield awkward, """
    void if_(Context&, In<bool>, In<bool>, In<bool>, In<bool>, In<bool>, double huge, double tiny,
             double nan, double low, int64_t least, std::string_view text, Ints in, double t,
             Out<double> y, Out<int64_t> sum) {
      const double values[] = {huge, tiny, nan, low, double(least), double(text.size()), double(text[7]), t};
      std::copy_n(values, 8, y.data());
      sum[0] = in[0] + in[1];
    }"""
    for name in ("name", "torch", "register", "tf"):
        cpp = f"{name}_" if name == "register" else name
        yield {
            "name": name,
            "outputs": [tensor("y")],
        }, f"void {cpp}(Context&, Out<bool> y) {{ y[0] = true; }}"


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    program("g++"), program("cmake")
    folder = tmp_path_factory.mktemp("extremes")
    ops, kernels = zip(*definitions())
    text = yaml.safe_dump({"ops": [{**op, "domain": "extremes"} for op in ops]})
    head = "#include <gen_ops/kernel.h>\n#include <algorithm>\nnamespace extremes {\nusing namespace gen_ops;\n"
    write(folder / "kernels.h", head + "\n".join(kernels) + "\n}")
    package = import_generated(
        write(folder / "ops.yaml", text), folder, kernels=folder / "kernels.h"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CMAKE_BUILD_TYPE", "None")
        patch.setenv("CXXFLAGS", "-Wall -Wextra -Werror")
        arguments = [
            folder / "ops.yaml",
            "-o",
            *package.__path__,
            "--kernels",
            folder / "kernels.h",
        ]
        assert main(["build", "--no-cache", *map(str, arguments)]) == 0
    engines = "torch", "jax", "tensorflow"
    return [
        (pytest.importorskip(e), pytest.importorskip(f"{package.__name__}.{e}"))[1]
        for e in engines
    ]


def in_python(text, **values):
    """None if it cannot be worked out."""
    try:
        return eval(text, {"ceil_div": lambda a, b: -(-a // b)}, values)
    except (ZeroDivisionError, IndexError):
        return None


def outcome(function, *arguments):
    try:
        return function(*arguments).shape
    except RuntimeError:
        return None


def test_everything_about_one_large_package(modules):
    """One test, so that one worker builds the package."""
    import jax
    import torch

    own, ints = torch.ops.extremes, [-7, -1, 0, 1, 2, 6]
    for (index, text), a, b in itertools.product(enumerate(SIZES), ints, ints):
        for v in [5, 6, 7], [1]:
            size = in_python(text, a=a, b=b, v=v)
            wanted = None if size is None or size < 0 else (0, size)
            assert (
                outcome(getattr(own, f"size{index}"), a, b, 1.0, 1.0, True, v) == wanted
            )
    assert outcome(own.size0, -(2**63), -1) is outcome(own.size3, -(2**63), 1) is None
    assert outcome(own.size1, -(2**63), -1) == (0, 0)

    floats = [-2.5, 0.0, 0.1, 1.0, 5.5, math.inf, math.nan]
    for index, text in enumerate(CHECKS):
        for a, b, p, q, flag in itertools.product(
            [-1, 0, 1], [0, 3], floats, floats, [False, True]
        ):
            holds = in_python(text, a=a, b=b, p=p, q=q, flag=flag)
            found = outcome(getattr(own, f"check{index}"), a, b, p, q, flag)
            assert found == ((0,) if holds else None), (text, a, b, p, q)
    assert outcome(own.check5, 2**53 + 1, 0, 2.0**53) is None

    for module in modules:
        array = torch.tensor if module is modules[0] else jax.numpy.array
        if module is modules[2]:
            array = pytest.importorskip("tensorflow").constant
        assert [int(getattr(module, f"number{i}")()) for i in range(MANY)] == [
            *range(MANY)
        ]
        int32 = torch.int32 if module is modules[0] else "int32"
        results = module.wide(*(array(i, dtype=int32) for i in range(MANY)))
        assert list(map(int, results)) == [*reversed(range(MANY))]
        assert all(
            bool(getattr(module, name)())
            for name in ("name", "torch", "register", "tf")
        )
        with jax.enable_x64():
            y, total = module.if_(*[array(True)] * 5)
            huge, tiny = (math.inf, 0.0) if module is modules[2] else (1e300, 5e-324)
            wanted = [
                huge,
                tiny,
                math.nan,
                -math.inf,
                -(2.0**63),
                len(DEFAULTS["text"]),
                0.0,
                1.5,
            ]
            assert (
                repr(list(map(float, y))) == repr(list(map(float, wanted)))
                and int(total) == -1
            )
