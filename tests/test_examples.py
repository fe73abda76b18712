"""Runs each example by the command in its README. Six have tests of their own."""

import re

import pytest
from helpers import ROOT, copy_example, python, run, write

TABLE = (ROOT / "examples/README.md").read_text("utf-8")
COMMANDS = dict(re.findall(r"(?m)^\| `(.*?)/?` \|.*\| `(.*)` \|$", TABLE))
ENDINGS = {
    "neural_network.py": "[0 1 1 0]\n",
    "fused_op.py": "[ 4. 16.]\n['Sub', 'Mul']\n[4. 8.]\n",
    "draw_graph.py": " -> n3;\n}\n",
    "onnx_transformer": "onnxruntime agrees with NumPy on (2, 5, 16)\n",
    "onnx_llm": "onnxruntime and transformers agree on 40 tokens\n",
    "onnx_custom_domain": "['ScaledTanh'] [0. 2.]\n['Tanh', 'Mul'] [0. 2.]\n",
    "array_api": "Tensor(8.0)\nTensor([2.0, -1.0, -1.5])\nTensor([1, 2])\n",
    "own_backend": "Interval(low=-4.0, high=-2.0)\n",
    "custom_templates": "calling relu\n[0. 2.]\n",
}


def test_every_example_is_listed():
    present = {path.name for path in (ROOT / "examples").iterdir()}
    assert present - {"README.md", "__pycache__"} == set(COMMANDS)
    assert set(COMMANDS) == {
        *ENDINGS,
        "tensorflow_op",
        "torch_op",
        "hatch_project",
        "kernels",
        "engine_plugin",
        "emitter_plugin",
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ENDINGS)
def test_example(name, tmp_path):
    folder = ROOT / "examples" if name.endswith(".py") else copy_example(name, tmp_path)
    assert run("bash", "-c", COMMANDS[name], cwd=folder).endswith(ENDINGS[name])


@pytest.mark.slow
def test_an_own_tensor_type_reaches_type_checkers(tmp_path):
    folder = copy_example("own_backend", tmp_path)
    run("gen-ops", cwd=folder)
    write(folder / "reveal.py", "import main\nreveal_type(main.roughly_two)")
    assert '"intervals.Interval"' in python("-m", "mypy", "--strict", ".", cwd=folder)
    assert len((folder / "intervals.py").read_text().splitlines()) < 60
