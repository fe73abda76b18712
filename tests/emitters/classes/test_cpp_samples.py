"""Our classes and TensorFlow's give the same GraphDef, or the same error."""

import re
import shutil
from pathlib import Path

import pytest
from cpp_tools import generate, graph_of, printed_by
from helpers import write

HERE = Path(__file__).parent
SAMPLES = (HERE / "samples.inc").read_text()
# What TensorFlow's own ApiDefs say about these ops.
OVERRIDES = """
overrides:
  - {name: Mul, endpoints: [Multiply, Mul]}
  - {name: VariableV2, endpoints: [Variable]}
  - {name: FIFOQueueV2, endpoints: [FIFOQueue]}
"""
RENAMED = {"Multiply": "Mul", "Variable": "VariableV2", "FIFOQueue": "FIFOQueueV2"}


@pytest.mark.slow
def test_samples(imported, tmp_path):
    ops = sorted(
        {RENAMED.get(name, name) for name in re.findall(r"ops::(\w+)", SAMPLES)}
    )
    folder = imported("tensorflow", *(f"--only={name}" for name in ops))
    generate([folder, write(tmp_path / "api.yaml", OVERRIDES)], tmp_path / "ours")
    source = Path(shutil.copy(HERE / "samples.cc", tmp_path))
    printed = printed_by(source, f"-I{HERE}")

    names = re.findall(r'(?m)^Sample\("(.*?)"', SAMPLES)
    assert len(printed) == 2 * len(names) + 1
    for name in names:
        ours, theirs = printed[f"ours: {name}"], printed[f"theirs: {name}"]
        assert theirs.startswith("error") == name.startswith("error"), theirs
        if name.startswith("error"):
            assert ours == theirs
        else:
            assert graph_of(theirs).node and graph_of(ours) == graph_of(theirs), name
    assert printed["mixed"] == "Add"
