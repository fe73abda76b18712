"""Each file in cases/awkward gives what its comments say."""

import inspect
import keyword
import math
import re

import pytest
from helpers import (
    CASES,
    assert_lints_clean,
    folder_of,
    import_generated,
    python,
    recorded,
)

from gen_ops.runtime import Graph, TensorValue, wrappers


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return import_generated(CASES / "awkward", tmp_path_factory.mktemp("awkward"))


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters]
    return str(inspect.Signature(bare))


@pytest.mark.slow
def test_output_is_clean_and_imports_without_warnings(awkward):
    assert_lints_clean(folder_of(awkward))
    script = f"from {awkward.__name__} import *"
    python("-W", "error", "-c", script, cwd=folder_of(awkward).parent)


def test_defaults(awkward):
    expected = {
        "exponent": 1e-5,
        "whole": 16777216.0,
        "digits": 0.123456789,
        "minus_zero": -0.0,
        "limits": (-math.inf, math.inf, math.nan),
        "big": 2**63 - 1,
        "country": "no",
        "release": "1.10",
        "code": "010",
        "day": "2026-01-02",
        "quotes": "a\"b'c\\d\ne",
        "accent": "é",
        "raw": b"\xff\x00",
        "switch": "off",
        "on": True,
        "empty": (),
        "single": (3,),
        "dtype": "float16",
        "dtypes": ("float64", "int32"),
        "partial": (None, None, 3),
        "scalar": (),
        "unranked": None,
        "colour": TensorValue("uint8", (4,), (255, 0, 0, 255)),
    }
    assert repr(recorded(awkward.defaults.defaults).attrs) == repr(expected)


def test_texts_stay_text(awkward):
    docs = awkward.docs
    assert docs.__doc__ == 'Module text with """ and a last backslash \\'
    text = inspect.getdoc(docs.quoted)
    for line in (CASES / "awkward/docs.yaml").read_text("utf-8").split("\n")[6:16]:
        assert line[6:] in text
    assert "A last backslash \\" in text
    with pytest.warns(DeprecationWarning, match=re.escape('"""other""".\nimport sys')):
        assert recorded(docs.quoted).attrs == {"mode": "]"}


def test_docs_follow_renames(awkward):
    text = awkward.docs.renamed.__doc__
    assert "Sums `input` along `axis`." in text and "Takes `b` before `a`." in text
    assert recorded(awkward.docs.renamed, 1, 0, b=5).attrs == {"a": 5, "b": 2}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "keywords",
            "(in_, async_, from_, *, lambda_=0.5, class_='a', None_=False, name=None)",
        ),
        ("twins", "(x, *, lambda__=1, lambda_=2, x_=3, name=None)"),
        ("own_name", "(self, *, name='a', ctx=0, name_=None)"),
        ("punctuated", "(raw_boxes, *, max_len=1, arg_2d=False, größe=1, name=None)"),
        ("after_builtins", "(*, n=2, limit=-inf, label='a', name=None)"),
    ],
)
def test_signatures(awkward, name, expected):
    assert signature(getattr(awkward.names, name)) == expected


def test_the_engine_gets_its_own_names(awkward):
    names = awkward.names
    assert recorded(names.twins, 1).attrs == {"lambda": 1, "lambda_": 2, "x": 3}
    node = recorded(names.own_name, 1, name="attr", name_="node")
    assert (node.name, node.attrs["name"]) == ("node", "attr")
    with Graph():
        assert names.fields()._fields == ("from_", "count", "index")
        assert len(names.shadows([1, 2], 3)) == 2
    ops = [names.if_, names.await_, names.lab_span, names.conv2d_backprop_input]
    expected = ["If", "Await", "Lab>Span", "Conv2DBackpropInput"]
    assert [recorded(op).op for op in ops] == expected


def test_every_keyword_in_every_place(build):
    words = [*keyword.kwlist, *keyword.softkwlist[1:], "__debug__"]
    ops = build("ops:\n" + "".join(f"""
  - name: '{word}'
    inputs: [{{name: '{word}', type: int32}}]
    outputs: [{{name: '{word}', type: int32}}, {{name: other, type: int32}}]
    attrs: [{{name: '{word}', type: int}}]""" for word in words))
    for word, function in wrappers(ops).items():
        assert recorded(function, 1, 2).attrs == {word: 2}
    assert len(wrappers(ops)) == len(words)


def test_shapes(awkward):
    shapes = awkward.shapes
    assert signature(shapes.cut) == "(value, axis, num_split, *, name=None)"
    assert signature(shapes.gaps) == "(first, x, last=None, *, width, name=None)"
    with Graph() as graph:
        x, axis = graph.input("x", "float64"), graph.input("axis", "int32")
        parts = shapes.cut(x, axis, 3)
        merged, size, passed = shapes.zip([1, 2], [x, x], [axis, x])
        gaps = shapes.gaps(None, 1.0, width=2)
        with pytest.raises(
            ValueError, match="length of values must be 2, to match keys"
        ):
            shapes.zip([1, 2], [x], [])
    assert len(parts) == 3 and parts[0].node.inputs == (axis, x)
    dtypes = [value.dtype for value in (*merged, size, *passed)]
    assert dtypes == ["float64", "float64", "int64", "int32", "float64"]
    assert [value is None for value in gaps.node.inputs] == [True, False, True]


def test_visibility_and_endpoints(awkward):
    shapes, linalg = awkward.shapes, awkward.linalg
    assert "_inner" not in shapes.__all__ and not hasattr(shapes, "gone")
    assert wrappers(awkward)["Inner"] is shapes._inner
    assert wrappers(awkward)["Convert"] is linalg.convert is linalg.sparse.convert
    with (
        pytest.warns(DeprecationWarning, match="Use `linalg.convert`") as caught,
        Graph(),
    ):
        assert shapes.cast(1).dtype == "float32"
    assert caught[0].filename == __file__
