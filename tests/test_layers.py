"""Who may import whom."""

import ast
import importlib.util
import sys

import pytest
from helpers import ROOT, python

SOURCE = ROOT / "generator/gen_ops"
STAGES = [
    "load",
    "check",
    "merge",
    "views",
    "render",
    "formatting",
    "stages",
    "pipeline",
    "commands",
]
ENGINES = {"tensorflow", "onnx", "onnxruntime"}


def imports(path):
    package = ".".join(path.parent.relative_to(SOURCE.parent).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            name = "." * node.level + (node.module or "")
            module = importlib.util.resolve_name(name, package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_layers():
    for path in SOURCE.rglob("*.py"):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        for name in imports(path):
            top, part, *_ = *name.split("."), ""
            where = f"{path.name} imports {name}"
            if top == "gen_ops" and parts[0] in ("runtime", "backends"):
                assert part in ("runtime", "backends"), where
            elif top == "gen_ops" and {parts[0], part} <= set(STAGES):
                assert STAGES.index(part) <= STAGES.index(parts[0]), where
            elif parts[0] == "runtime":
                assert top in {*sys.stdlib_module_names, "typing_extensions"}, where
            elif top in ENGINES:
                assert parts[:2] in {("backends", top), ("importers", top)}, where
            if name.startswith("tensorflow."):
                assert path.name == "internals.py", where


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import gen_ops.runtime", "numpy typing_extensions"),
        ("import gen_ops_lib", "gen_ops_lib.math_ops"),
        ("from gen_ops_lib.math_ops import add; add(1, 2)", "gen_ops_lib.nn_ops"),
    ],
)
def test_what_a_generated_module_loads(statement, absent):
    loaded = python("-c", f"{statement}; import sys; print(*sys.modules)").split()
    unwanted = {"jinja2", "yaml", "black", "gen_ops.errors", *ENGINES, *absent.split()}
    assert unwanted.isdisjoint(loaded)
