"""A deprecated alias calls its function."""

import inspect

import pytest
from helpers import assert_lints_clean, folder_of, import_generated, recorded, write

from gen_ops.runtime import Graph, spec_of, wrappers

OPS = """
module: new
ops:
  - name: Cut
    signature: (x, /, *more, cut)
    endpoints:
      - cut
      - {name: old.sub.chop, deprecated: true}
      - {name: slice, deprecated: true}
    inputs: [{name: x, type: float32}, {name: more, type: float32, variadic: true}]
    outputs: [{name: head, type: float32}, {name: tail, type: float32}]
    attrs: [{name: cut, type: int, default: 1}]
  - name: Back
    endpoints: [{name: back, deprecated: true}, old.sub.back]
    attrs: [{name: outputs, type: int, default: 1}]
"""


@pytest.fixture
def package(tmp_path):
    return import_generated(write(tmp_path / "a.yaml", OPS), tmp_path)


def test_it_warns_once_and_passes_every_argument(package):
    for alias in (package.old.sub.chop, package.new.slice):
        assert "_NodeBuilder" not in inspect.getsource(alias)
        assert inspect.signature(alias).parameters.keys() == {
            "x",
            "more",
            "cut",
            "name",
        }
        with pytest.warns(DeprecationWarning, match="Use `new.cut`") as caught:
            node = recorded(alias, 1.0, 2.0, 3.0, cut=5, name="n")
        assert len(caught) == 1
        assert (node.name, node.attrs["cut"], len(node.inputs[1])) == ("n", 5, 2)
        assert spec_of(alias) is spec_of(package.new.cut)
    assert wrappers(package) == {"Cut": package.new.cut, "Back": package.old.sub.back}


@pytest.mark.filterwarnings("ignore:.* is deprecated")
def test_each_module_keeps_its_result_class(package):
    with Graph():
        assert type(package.old.sub.chop(1.0)) is package.old.sub.ChopResult
        assert type(package.new.slice(1.0)) is package.new.CutResult
        assert package.new.back(outputs=2) is None


@pytest.mark.slow
def test_modules_that_call_each_other_are_clean(package):
    assert_lints_clean(folder_of(package))
