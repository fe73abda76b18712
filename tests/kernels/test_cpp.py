"""The C++ that ships: under both compilers, under sanitizers, and on the oldest engines."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, program, run

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
CPP = ROOT / "templates/gen_ops_templates/kernels/cpp"
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def run_engine_tests(python, kit, *options, **variables):
    """Runs engines/ in another process, which reads none of this project's settings."""
    alone = ["-c", os.devnull, "--rootdir", HERE, "--confcutdir", HERE]
    quiet = ["-q", "-p", "no:cacheprovider", "-W", "ignore"]
    environment = {**os.environ, "BUILT_KIT": str(kit), **variables}
    command = [python, "-m", "pytest", *alone, *quiet, HERE / "engines", *options]
    summary = run(*command, env=environment).splitlines()[-1]
    assert " passed" in summary and "skipped" not in summary


def test_one_binary_on_the_oldest_engines(built_kit):
    python = Path(sys.prefix, "oldest/bin/python")
    python.exists() or pytest.skip(
        "the oldest engines are absent; .ci/run installs them"
    )
    modules = "torch, jax, tensorflow, onnxruntime"
    code = f"import {modules}; print(*(m.__version__ for m in ({modules})))"
    assert run(python, "-c", code).split() == ["2.10.0", "0.6.2", "2.19.1", "1.20.1"]
    run_engine_tests(python, built_kit, "-k", "not inductor and not opcheck")


def test_under_sanitizers(build_kit):
    kit = build_kit("sanitized", "g++", f"{SANITIZERS} -g1")
    first = [
        run("g++", f"-print-file-name={name}").strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    # These do not reach the C++, count memory, or ask for more than AddressSanitizer has.
    left_out = "derivative leaks inductor opcheck export torch_func transforms saved_model devices memory OOM"
    run_engine_tests(
        sys.executable,
        kit,
        "-k",
        " and ".join(f"not {word}" for word in left_out.split()),
        LD_PRELOAD=" ".join(first),
        # Python and the engines keep memory until the end, so other tests look for leaks.
        ASAN_OPTIONS="detect_leaks=0:allocator_may_return_null=1",
    )


def test_clang_has_no_warning(build_kit):
    kit = build_kit("clang", "clang++", "-O0")
    run_engine_tests(sys.executable, kit, "-k", "onnxruntime")


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    table = tmp_path_factory.mktemp("float16") / "table"
    flags = ["-std=c++17", "-O1", *SANITIZERS.split(), f"-I{CPP}"]
    run(program("g++"), *flags, HERE / "float16_table.cc", "-o", table)

    def call(dtype, source, numbers, result):
        data = subprocess.check_output(
            [table, dtype.name, source], input=numbers.tobytes()
        )
        return np.frombuffer(data, result)

    return call


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_16_bit_floats(convert, name):
    finfo = pytest.importorskip("ml_dtypes").finfo
    dtype = np.dtype(name)
    every = np.arange(2**16, dtype="uint16").view(dtype)

    def assert_same(found, wanted):
        with np.errstate(invalid="ignore"):
            found, wanted = found.astype("float64"), wanted.astype("float64")
        np.testing.assert_array_equal(found, wanted)
        np.testing.assert_array_equal(np.signbit(found), np.signbit(wanted))

    assert_same(convert(dtype, "itself", every, "float32"), every)
    assert_same(convert(dtype, "float32", every.astype("float32"), dtype), every)
    # Each tie between two neighbours, and the numbers just beside it.
    low = every[: np.array(np.inf, dtype).view("uint16")]
    high = every[1 : len(low) + 1]
    above = np.append(high[:-1].astype("float64"), 2.0 ** finfo(dtype).maxexp)
    even = np.where(np.arange(len(low)) % 2, high, low)
    for source in ("float32", "float64"):
        ties = ((low.astype("float64") + above) / 2).astype(source)
        assert_same(convert(dtype, source, -ties, dtype), -even)
        assert_same(convert(dtype, source, np.nextafter(ties, 0), dtype), low)
        assert_same(convert(dtype, source, np.nextafter(ties, np.inf), dtype), high)
    far = np.array([1e-300, 5e-324, 1e300])
    assert convert(dtype, "float64", far, dtype).tolist() == [0, 0, np.inf]
    own = finfo(dtype)
    limits = np.array([own.tiny, own.max, own.min, own.eps, np.inf, np.nan], "float64")
    assert_same(convert(dtype, "limits", far, dtype), limits)
