"""The error for a name that generated code lacks says what the caller may have meant."""

import pickle
import sys

import pytest
from helpers import folder_of, import_generated, python, run, write

import gen_ops

OPS = """
module: activations
ops:
  - {name: SoftShrink}
  - {name: TopKV2, endpoints: [largest]}
  - {name: Inner, visibility: hidden}
---
module: aten
ops:
  - {name: add, domain: aten, overload: Tensor}
  - {name: add, domain: aten, overload: Scalar}
  - {name: add_, domain: aten, overload: Tensor}
  - {name: addr, domain: aten}
"""
SPLIT = "---\nmodule: aten\nsplit: true\nops:" + "".join(
    f"\n  - {{name: filler{number}}}" for number in range(101)
)


def message_of(module, name):
    with pytest.raises(AttributeError) as caught:
        getattr(module, name)
    assert caught.type is AttributeError and caught.value.name == name
    package = module.__name__.partition(".")[0]
    return str(caught.value).replace(package, "lab")


@pytest.fixture
def package(tmp_path):
    return import_generated(write(tmp_path / "ops.yaml", OPS), tmp_path)


@pytest.mark.parametrize(
    ("text", "options"), [(OPS, {}), (OPS + SPLIT, {}), (OPS, {"standalone": True})]
)
def test_the_error_names_what_was_meant(tmp_path, text, options):
    lab = import_generated(write(tmp_path / "ops.yaml", text), tmp_path, **options)
    assert message_of(lab, "soft_shrink") == (
        "module 'lab' has no attribute 'soft_shrink'; "
        "did you mean lab.activations.soft_shrink?"
    )
    for module, name, meant in [
        (lab.aten, "add", "lab.aten.add_scalar or lab.aten.add_tensor"),
        (lab.aten, "add_", "lab.aten.add__tensor"),
        (lab.aten, "soft_shrink", "lab.activations.soft_shrink"),
        (lab.activations, "SoftShrink", "lab.activations.soft_shrink"),
        (lab.activations, "top_kv2", "lab.activations.largest"),
        (lab.activations, "soft_shirnk", "lab.activations.soft_shrink"),
        (lab, "activation", "lab.activations"),
    ]:
        assert message_of(module, name).endswith(f"; did you mean {meant}?")
    for name in ("inner", "zzz", "__wrapped__"):
        assert message_of(lab, name) == f"module 'lab' has no attribute {name!r}"


def test_asking_for_a_name_imports_nothing(package):
    before = set(sys.modules)
    assert not hasattr(package, "soft_shrink") and getattr(package, "add", 1) == 1
    assert set(sys.modules) == before


def test_the_error_can_be_pickled(package):
    with pytest.raises(AttributeError) as caught:
        _ = package.largest
    copy = pickle.loads(pickle.dumps(caught.value.args))
    assert copy == (str(caught.value),) and "activations.largest" in copy[0]


def test_a_damaged_module_does_not_hide_the_error(package):
    write(folder_of(package) / "aten.py", "(")
    assert message_of(package, "add") == "module 'lab' has no attribute 'add'"


def test_a_traceback_has_one_hint_even_in_a_subpackage(tmp_path):
    write(tmp_path / "outer/__init__.py", "")
    gen_ops.generate(write(tmp_path / "ops.yaml", OPS), tmp_path / "outer/lab")
    script = "python -c 'from outer.lab import aten; aten.add' 2>&1"
    assert run("bash", "-c", script, cwd=tmp_path, status=1).endswith(
        "AttributeError: module 'outer.lab.aten' has no attribute 'add'; "
        "did you mean outer.lab.aten.add_scalar or outer.lab.aten.add_tensor?\n"
    )


@pytest.fixture
def overloads(tmp_path):
    """A folder with `lab.aten` in the default style, and `plain` in the plain one."""
    pytest.importorskip("torch")
    schemas = """
        aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
        aten::add_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)
        aten::relu(Tensor self) -> Tensor
    """
    write(tmp_path / "schemas.txt", schemas)
    run("gen-ops", "import", "torch", "schemas.txt", "-o", "opdefs", cwd=tmp_path)
    opdefs = tmp_path / "opdefs"
    gen_ops.generate(opdefs, tmp_path / "lab", backend="torch")
    gen_ops.generate(opdefs, tmp_path / "plain.py", backend="torch", style="plain")
    return tmp_path


@pytest.mark.slow
def test_both_styles_hint_at_overloads_and_compile(overloads):
    script = """
import plain, torch
from lab import aten

for module in (aten, plain):
    def double(x):
        if hasattr(module, "add") or getattr(module, "mul", None):
            return x
        return module.add_tensor(x, x)

    print(torch.compile(double, backend="eager", fullgraph=True)(torch.ones(1)))
    try:
        module.add
    except AttributeError as error:
        print(error)
"""
    assert python("-c", script, cwd=overloads).splitlines() == [
        "tensor([2.])",
        "module 'lab.aten' has no attribute 'add'; did you mean lab.aten.add_tensor?",
        "tensor([2.])",
        "module 'plain' has no attribute 'add'; did you mean add_tensor?",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_type_checkers_still_report_a_misspelt_name(overloads, checker):
    write(
        overloads / "use.py", "import lab, plain\nlab.relu\nlab.aten.add\nplain.add\n"
    )
    found = python("-m", checker, "use.py", cwd=overloads, status=1)
    errors = [line for line in found.splitlines() if "error:" in line]
    assert [line.partition("use.py:")[2][0] for line in errors] == ["2", "3", "4"]
