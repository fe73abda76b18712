"""Builds examples/kernels and its hand-written peers, for the `kernel_*` benchmarks."""

import contextlib
import importlib
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from measuring import gen_ops_command, run

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/kernels"
PEERS = Path(__file__).resolve().with_name("hand_written")
ENGINES = "torch", "jax", "tensorflow", "onnxruntime"

# CMake's release build gives the example the same compiler and optimisation.
COMPILE = [os.environ.get("CXX", "c++"), "-O3", "-DNDEBUG", "-fPIC", "-w"]
_QUICK_LINKER = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []
_GET_HEADERS = """\
onnxruntime's wheel has no headers. To get them, run
    micromamba create -p FOLDER -c conda-forge onnxruntime-cpp
and set ONNXRUNTIME_INCLUDE to FOLDER/include/onnxruntime/core/session"""


@contextlib.contextmanager
def work_folder() -> Iterator[Path]:
    """The folder that the command line names, which is kept, or a temporary one."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()
        # The cache of a build goes, or stays, with its folder.
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        yield folder


def example_files() -> list[Path]:
    """What the author wrote, without what a build in that folder left there."""
    patterns = "*.h", "*.py", "*.toml", "opdefs/*.yaml"
    return [file for pattern in patterns for file in sorted(EXAMPLE.glob(pattern))]


def copy_example(folder: Path) -> Path:
    for file in example_files():
        copy = folder / file.relative_to(EXAMPLE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy)
    return folder


def flags_for(engine: str) -> tuple[list[str], list[str]]:
    """Those to compile a peer, and those to link it."""
    if engine == "torch":
        from torch.utils import cpp_extension

        includes = [f"-I{path}" for path in cpp_extension.include_paths()]
        folders = [f"-L{path}" for path in cpp_extension.library_paths()]
        # Without OpenMP, `at::parallel_for` would use one thread.
        return ["-std=c++20", "-fopenmp", *includes], [*folders, "-lc10", "-ltorch_cpu"]
    if engine == "jax":
        import jax

        return ["-std=c++17", f"-I{jax.ffi.include_dir()}"], []
    if engine == "tensorflow":
        import tensorflow as tf

        return tf.sysconfig.get_compile_flags(), tf.sysconfig.get_link_flags()
    headers = os.environ.get("ONNXRUNTIME_INCLUDE", "")
    if not Path(headers, "onnxruntime_lite_custom_op.h").is_file():
        sys.exit(_GET_HEADERS)
    return ["-std=c++17", f"-I{headers}"], []


def build(folder: Path, *engines: str) -> None:
    """Makes `lab` and `hand_written` importable. It compiles only what is stale."""
    peers = folder / PEERS.name
    shutil.copytree(PEERS, peers, dirs_exist_ok=True)
    # Missing headers should stop the run before the long compilations.
    for engine in sorted(engines, key=lambda engine: engine != "onnxruntime"):
        source, library = peers / f"{engine}_op.cc", peers / f"lib{engine}_op.so"
        changed = max(file.stat().st_mtime for file in (source, peers / "loops.h"))
        if not library.exists() or library.stat().st_mtime < changed:
            compiling, linking = flags_for(engine)
            print(f"compiling {source.name}", file=sys.stderr)
            command = [*COMPILE, *compiling, "-shared", source, "-o", library]
            subprocess.run([*command, *_QUICK_LINKER, *linking], check=True)
    example = copy_example(folder / "example")
    with contextlib.chdir(example):
        run(gen_ops_command("build"))
    sys.path[:0] = str(folder), str(example)


def new_process() -> ProcessPoolExecutor:
    """An engine gets its own, so that no other engine's threads or hooks slow it."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def both_sides(engine: str) -> list[Any]:
    """The generated module for an engine, and the hand-written one."""
    ours = "lab" if engine == "onnxruntime" else f"lab.{engine}"
    return [*map(importlib.import_module, (ours, f"hand_written.{engine}_op"))]


def onnx_session(
    side: Any, op: str, inputs: dict[str, Any], outputs: list[str], threads: int = 1
) -> Any:
    """Runs one node of a side's library, on arrays like `inputs`."""
    import onnxruntime
    from onnx import helper

    domain = side.__name__.partition(".")[0]
    dtype = helper.np_dtype_to_tensor_dtype(inputs["x"].dtype)
    graph = helper.make_graph(
        [helper.make_node(op, inputs, outputs, domain=domain, eps=1e-5)],
        op,
        [helper.make_tensor_value_info(k, dtype, v.shape) for k, v in inputs.items()],
        [helper.make_tensor_value_info(name, dtype, None) for name in outputs],
    )
    opsets = helper.make_opsetid("", 21), helper.make_opsetid(domain, 1)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.register_custom_ops_library(side.library_path())
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
