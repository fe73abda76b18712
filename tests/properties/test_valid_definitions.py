import inspect
import sys
import tempfile
import warnings
from pathlib import Path

import black
import pytest
import strategies
from helpers import folder_of, import_generated, recorded
from hypothesis import given
from hypothesis import strategies as st

from gen_ops.definitions.documents import load
from gen_ops.definitions.dump import as_document, dump
from gen_ops.diagnostics import Problems, Source
from gen_ops.runtime import spec_of, wrappers

pytestmark = pytest.mark.slow


@given(strategies.ops(), strategies.docs)
def test_model_to_yaml_to_model(op, description):
    problems = Problems()
    source = Source(
        "ops.yaml",
        dump(as_document("ops", [op], description, strategies.OWN_DTYPES)).encode(),
    )
    library = load([source], problems).library
    problems.raise_errors()
    assert repr(library.ops) == repr((op,))
    assert library.descriptions.get("ops", "") == description


def squeezed(text):
    return "".join(text.split())


def assert_documented(op, function):
    members = (*op.inputs, *op.outputs, *op.attrs)
    for text in (op.summary, op.description, *(m.description for m in members)):
        # Names in backticks follow renames.
        for part in text.split("`")[:1]:
            assert squeezed(part) in squeezed(function.__doc__ or "")


def assert_calls_right(op, function):
    spec = spec_of(function)
    arguments = {a.param: [n] if a.is_list else n for n, a in enumerate(spec.inputs)}
    if any(arg.variadic for arg in op.outputs):
        counter = "output_count"
        while counter in {member.param for member in (*spec.inputs, *spec.attrs)}:
            counter += "_"
        arguments[counter] = 1
    node = recorded(called_by_name, function, arguments)
    assert_sent(op, node)


def called_by_name(function, arguments):
    signature = inspect.signature(function)
    bound = inspect.BoundArguments(signature, arguments)
    bound.apply_defaults()
    return function(*bound.args, **bound.kwargs)


def assert_method_calls_right(op, package, name):
    method = getattr(package.TensorMethods, name + "_" * (name == "if"))
    if name in ("__eq__", "__rmul__"):
        if not any(arg.variadic for arg in op.outputs):
            assert_sent(op, recorded(method, *[0, 1][:: 1 if name == "__eq__" else -1]))
    else:
        assert next(iter(inspect.signature(method).parameters)) == "self"


def assert_sent(op, node):
    assert node.spec.key == op.key
    assert repr(node.attrs) == repr({attr.name: attr.default for attr in op.attrs})
    sent = [
        entry[0] if a.variadic else entry for a, entry in zip(op.inputs, node.inputs)
    ]
    assert [value.name for value in sent] == [str(n) for n in range(len(op.inputs))]


@pytest.mark.filterwarnings("ignore:(?s).* is deprecated")
@given(
    strategies.ops(),
    strategies.docs,
    st.sampled_from([None, "tensorflow"]),
    st.booleans(),
    st.booleans(),
)
def test_generated_code(op, description, backend, is_flat, has_names):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ops.yaml")
        path.write_bytes(
            dump(as_document("ops", [op], description, strategies.OWN_DTYPES)).encode()
        )
        package = import_generated(
            path, Path(folder), backend=backend, flat=is_flat, node_names=has_names
        )
        for file in folder_of(package).rglob("*.py"):
            code = file.read_bytes().decode()
            with warnings.catch_warnings(action="error"):
                compile(code, file, "exec")
            assert black.format_str(code, mode=black.Mode()) == code
        function = wrappers(package)[op.key]
        assert_documented(op, function)
        assert_calls_right(op, function)
        assert repr(spec_of(function).extra) == repr(op.extra)
        if is_flat and op.visibility == "visible":
            assert getattr(package, function.__name__) is function
        for method in op.methods:
            assert_method_calls_right(op, package, method.name)
        assert squeezed(description) in squeezed(package.ops.__doc__)
    for name in [
        name for name in sys.modules if name.split(".")[0] == package.__name__
    ]:
        del sys.modules[name]
