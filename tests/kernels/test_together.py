"""Several engines and packages in one process, and models that go from one to another."""

import shutil
import sys
import zipfile

import numpy as np
import pytest
from helpers import ROOT, import_generated, program, python, run, write

pytestmark = pytest.mark.slow

ALL_ENGINES = """
import importlib, sys
import numpy as np
from onnx import helper
for name in sys.argv[1:]:
    before = set(sys.modules)
    importlib.import_module(name)
    engine = name.partition(".")[2]
    if engine in ("torch", "jax"):
        assert not {"torch", "jax", "tensorflow", "gen_ops"} & set(sys.modules) - before - {engine}
import kit.jax, kit.tensorflow, kit.torch, lab.jax, lab.tensorflow, lab.torch
import onnxruntime, torch

random = np.random.default_rng(0)
x, weight = random.normal(size=(999, 33)).astype("f"), random.normal(size=33).astype("f")
options = onnxruntime.SessionOptions()
for package in kit, lab:
    options.register_custom_ops_library(package.library_path())
for package in kit, lab:
    node = helper.make_node("rms_norm", ["x", "w"], ["y"], domain=package.__name__, eps=0.5)
    infos = [helper.make_tensor_value_info(name, 1, None) for name in "xwy"]
    opsets = [helper.make_opsetid(package.__name__, 1), helper.make_opsetid("", 18)]
    graph = helper.make_graph([node], "test", infos[:2], infos[2:])
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    results = [
        package.torch.rms_norm(torch.tensor(x), torch.tensor(weight), eps=0.5),
        package.jax.rms_norm(x, weight, eps=0.5),
        package.tensorflow.rms_norm(x, weight, eps=0.5),
        *session.run(None, {"x": x, "w": weight}),
    ]
    print(len({np.asarray(y).tobytes() for y in results}))
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A copy of the example, with the sdist and the wheel that `python -m build` made."""
    for module in ("torch", "jax", "tensorflow", "onnxscript", "onnxruntime"):
        pytest.importorskip(module)
    program("g++"), program("cmake")
    folder = tmp_path_factory.mktemp("example") / "kernels"
    ignored = shutil.ignore_patterns("lab", "dist", "model.onnx*")
    shutil.copytree(ROOT / "examples/kernels", folder, ignore=ignored)
    # Importing an engine would fail in this build.
    blocked = folder.parent / "blocked"
    for engine in ("torch", "jax", "tensorflow", "onnxruntime", "onnx", "numpy"):
        write(blocked / f"{engine}.py", "raise SystemExit('the build needs an engine')")
    run(
        "env",
        f"PYTHONPATH={blocked}",
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        cwd=folder,
    )
    (wheel,) = (folder / "dist").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


def test_the_example_from_training_to_serving(example, built_kit, tmp_path):
    (wheel,) = (example / "dist").glob("lab-0.1.0-py3-none-linux_*.whl")
    assert wheel.stat().st_size < 300_000
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/cpp/" in name]
    for engine in ("torch", "jax", "tensorflow"):
        assert "classifies 100%" in python(f"train_{engine}.py", cwd=example)

    for name in ("serve.py", "spirals.py", "model.onnx", "model.onnx.data"):
        shutil.copy(example / name, tmp_path)
    python("-m", "venv", "--without-pip", tmp_path / "clean")
    clean = tmp_path / "clean/bin/python"
    python("-m", "uv", "pip", "install", "-q", "-p", clean, wheel, "onnxruntime")
    assert run(clean, "serve.py", cwd=tmp_path).startswith(
        "onnxruntime classifies 100%"
    )

    for order in [
        "kit.torch lab.jax lab.tensorflow kit.tensorflow kit.jax lab.torch",
        "kit.tensorflow onnxruntime lab.tensorflow kit.jax lab.torch",
    ]:
        path = f"PYTHONPATH={example}:{built_kit}"
        assert (
            run("env", path, sys.executable, "-c", ALL_ENGINES, *order.split())
            == "1\n1\n"
        )


def test_an_editable_install(tmp_path):
    program("g++"), program("cmake")
    ignored = shutil.ignore_patterns("lab", "dist")
    folder = shutil.copytree(
        ROOT / "examples/kernels", tmp_path / "project", ignore=ignored
    )
    install = [
        "install",
        "-q",
        "--no-build-isolation",
        "--no-deps",
        "--prefix",
        tmp_path / "env",
    ]
    run(
        "env",
        "CMAKE_BUILD_TYPE=None",
        sys.executable,
        "-m",
        "pip",
        *install,
        "-e",
        folder,
    )
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    code = f"import site; site.addsitedir({str(site)!r}); import lab; print(lab.library_path())"
    assert python("-c", code, cwd=tmp_path) == f"{folder / 'lab/libkernels.so'}\n"


@pytest.mark.parametrize("engine", ["torch", "tensorflow"])
def test_a_second_copy_is_refused(built_kit, tmp_path, engine):
    pytest.importorskip(engine)
    shutil.copytree(built_kit / "kit", tmp_path / "twin")
    code = f"import kit.{engine}\ntry: import twin.{engine}\nexcept ImportError as e: print(e)"
    printed = run(
        "env", f"PYTHONPATH={built_kit}", sys.executable, "-c", code, cwd=tmp_path
    )
    assert "already has an op" in printed


@pytest.mark.parametrize(
    ("engine", "older", "message"),
    [
        ("torch", "2.9.1+cpu", "PyTorch 2.10 or later, not 2.9.1+cpu"),
        ("jax", "0.6.1", "JAX 0.6.2 or later, not 0.6.1"),
        ("tensorflow", "2.18.0", "TensorFlow 2.19 or later, not 2.18.0"),
    ],
)
def test_an_older_engine_is_refused(built_kit, engine, older, message):
    pytest.importorskip(engine)
    code = f"""
import {engine}
{engine}.__version__ = {older!r}
try: import kit.{engine}
except ImportError as error: print(error)
"""
    assert message in python("-c", code, cwd=built_kit)


def session_of(model, load_kit):
    onnxruntime = pytest.importorskip("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(load_kit("kit").library_path())
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def rarer_ops(ops, x, mask, add, half):
    """Uses optional and ref inputs, several outputs, chosen sizes and every kind of attr."""
    kept, index = ops.compress(ops.pad(x, widths=[0, 1], mode="edge"), mask)
    index = add(index, index)
    echo = ops.echo(count=2, ctx=False, name="é", floats=[2])
    y, total = ops.affine(echo, None, echo)
    return ops.cast(ops.cast(kept, to=half)), index, y, total


def assert_runs_rarer_ops(model, load_kit):
    feeds = {
        "x": np.float32([[1, 2], [3, 4], [5, 6]]),
        "mask": np.array([False, True, True]),
    }
    results = [y.tolist() for y in session_of(model, load_kit).run(None, feeds)]
    assert results == [[[2, 2], [4, 4], [6, 6]], [2, 4], [4, 0, 0, 0, 4, 0, 0, 4], 12]


def test_a_plain_export_from_pytorch(load_kit):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("onnxscript")
    ops = load_kit("kit.torch")

    def add(a, b):
        ops.add_(a, b)
        return a

    class Model(torch.nn.Module):
        def forward(self, x, mask):
            kept, index, y, total = rarer_ops(ops, x, mask, add, torch.float16)
            return kept.reshape(-1, index.shape[0]), index, y, total

    any_size, example = torch.export.Dim.DYNAMIC, (torch.ones(2, 4), torch.ones(5) > 0)
    exported = torch.onnx.export(
        Model().eval(),
        example,
        dynamic_shapes=({0: any_size, 1: any_size}, {0: any_size}),
    )
    assert_runs_rarer_ops(exported.model_proto, load_kit)


def test_an_export_that_does_not_call_the_functions(load_kit):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("onnxscript")
    load_kit("kit.torch")

    class Model(torch.nn.Module):
        def forward(self, x):
            y = torch.vmap(torch.ops.kit.exp)(x * 0)
            torch.ops.kit.add_(y, x)
            return torch.ops.kit.pad(y, None, [0, 1])

    example = (torch.ones(1, 2),)
    for model in Model().eval(), torch.export.export(Model(), example):
        session = session_of(torch.onnx.export(model, example).model_proto, load_kit)
        assert session.run(None, {"x": np.float32([[1, 2]])})[0].tolist() == [[2, 3, 0]]


def test_export_refuses_an_attr_that_it_would_freeze(load_kit):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("onnxscript")
    ops = load_kit("kit.torch")

    class Model(torch.nn.Module):
        def forward(self, x):
            return ops.pad(x, widths=[0, x.shape[0]])

    with pytest.raises(RuntimeError, match="widths depends on a dynamic size"):
        torch.onnx.export(Model().eval(), (torch.ones(3),), dynamic_shapes=({0: "n"},))


def test_the_same_definitions_with_the_onnx_backend(load_kit, built_kit, tmp_path):
    pytest.importorskip("onnx")
    from gen_ops.backends.onnx import Model

    text = (built_kit / "ops.yaml").read_text("utf-8")
    text = text.replace("\n    outputs:", "\n    domain: kit\n    outputs:")
    write(tmp_path / "ops.yaml", text.replace("add_\n", "add_\n    domain: kit\n"))
    ops = import_generated(tmp_path / "ops.yaml", tmp_path, backend="onnx").ops
    with Model() as model:
        inputs = model.input("x", "float32", ["m", "n"]), model.input(
            "mask", "bool", ["k"]
        )
        results = rarer_ops(ops, *inputs, ops.add_, "float16")
    assert_runs_rarer_ops(model.build(dict(zip("abcd", results))), load_kit)
