"""No name, doc or default breaks the C++. One compile covers all the examples."""

import re

import pytest
import strategies
from cpp_tools import diagnostics, generate, macros
from helpers import emitted, write
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gen_ops.definitions.dump import as_document, dump
from gen_ops.diagnostics import GenOpsError, Source
from gen_ops.emitters.classes.types import DTYPES
from gen_ops.languages.cpp import names
from gen_ops.languages.cpp.reserved import is_reserved
from gen_ops.model import KINDS, Attr, ListOf, Op, TensorValue, escape_invisible

pytestmark = pytest.mark.slow

_FILES_PER_COMPILE = 1000


def squeezed(text):
    """Without what wrapping and commenting add."""
    return re.sub(r"[\s/]", "", text)


def assert_documented(op, header):
    members = (*op.inputs, *op.outputs, *op.attrs)
    for text in (op.summary, op.description, *(m.description for m in members)):
        # Names in backticks follow renames.
        assert squeezed(escape_invisible(text.split("`")[0].lstrip())) in squeezed(
            header
        )


def test_hostile_definitions_compile_without_warnings(tmp_path):
    examples = []

    @settings(phases=[Phase.generate], max_examples=3 * settings().max_examples)
    @given(strategies.cpp_ops(), strategies.cpp_docs, strategies.cpp_names)
    def collect(op, description, name):
        examples.append((op, description, name))

    collect()
    includes = []
    for number, (op, description, name) in enumerate(examples):
        folder = tmp_path / str(number)
        folder.mkdir()
        (folder / "ops.yaml").write_bytes(
            dump(as_document("ops", [op], description)).encode()
        )
        namespace = f"n{number}::{names.free(names.variable(name), ('std', 'absl'))}"
        generate(folder / "ops.yaml", folder / "out", namespace=namespace)
        headers = sorted(folder.rglob("*.h"))
        assert_documented(op, "".join(p.read_bytes().decode() for p in headers))
        includes += (f'#include "{path}"\n' for path in sorted(folder.rglob("*.cc")))
    includes.append(f'#include "{every_dtype(tmp_path)}"\n')
    for start in range(0, len(includes), _FILES_PER_COMPILE):
        batch = write(
            tmp_path / "batch.cc", "".join(includes[start : start + _FILES_PER_COMPILE])
        )
        # GCC 12 takes some names with combining marks for unnormalised ones.
        assert diagnostics(batch, "-trigraphs", "-Wno-normalized") == ""


@given(strategies.ops())
def test_any_op_gives_a_class_or_placed_errors(op):
    document = as_document("ops", [op], "", strategies.OWN_DTYPES)
    source = Source("ops.yaml", dump(document).encode())
    try:
        files = emitted(source, "classes", "tensorflow")
        del files["op-support.h"]
        assert any("\nclass " in text for text in files.values())
    except GenOpsError as error:
        assert all(p.place.line and "C++ cannot" in p.message for p in error.problems)


def every_dtype(folder):
    """Each dtype as a default, and as that of a tensor."""
    ones = {"bool": True, "string": "1", "complex64": 1j, "complex128": 1j}
    tensors = [
        TensorValue(name, (1,), (ones.get(name, 1),))
        for name in DTYPES
        if name not in ("resource", "variant")
    ]
    attrs = (
        Attr(name="dtypes", type=ListOf(KINDS["type"]), default=tuple(DTYPES)),
        Attr(name="tensors", type=ListOf(KINDS["tensor"]), default=tuple(tensors)),
    )
    document = as_document("ops", [Op(name="Every", attrs=attrs)])
    generate(write(folder / "every.yaml", dump(document)), folder / "every")
    return folder / "every/ops.cc"


def test_no_name_is_a_macro(tmp_path):
    headers = (
        "<bits/stdc++.h>",
        '"tensorflow/cc/ops/standard_ops.h"',
        '"tensorflow/core/framework/op_kernel.h"',
        '"tensorflow/core/public/session.h"',
    )
    source = write(tmp_path / "all.cc", "".join(f"#include {h}\n" for h in headers))
    defined = macros(source)
    assert {"errno", "LOG", "linux"} <= defined.keys()
    # One that takes arguments can harm only a name that is called, which has a capital.
    harmful = {
        n for n, has_arguments in defined.items() if n[0].isupper() or not has_arguments
    }
    assert sorted(n for n in harmful if n[0] != "_" and not is_reserved(n)) == []


@given(st.lists(strategies.cpp_names, max_size=6))
def test_names_that_are_claimed_together_differ(wanted):
    chosen = names.claim_all(wanted, list(map(names.variable, wanted)), {"scope"})
    assert len({"scope", *chosen}) == len(wanted) + 1
    assert all(n.isidentifier() and n[0] != "_" and not is_reserved(n) for n in chosen)
