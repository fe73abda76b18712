"""examples/tensorflow_op, and how op libraries are imported and loaded."""

import math
import shutil
import zipfile

import numpy as np
import pytest
import yaml
from helpers import QUICK_LINKER, import_generated, program, python, run

import gen_ops

tf = pytest.importorskip("tensorflow")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def example(built_example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("custom op") / "tensorflow_op"
    return shutil.copytree(built_example("tensorflow_op"), folder)


def test_a_compiled_library(example, tmp_path, cli):
    library = example / "lab_ops/kernels.so"
    options = {"backend": "tensorflow", "libraries": [str(library)]}
    kernels = import_generated(example / "opdefs", tmp_path, **options).kernels
    for wrap in (lambda f: f, tf.function):
        np.testing.assert_array_equal(
            wrap(kernels.soft_shrink)(tf.constant([2.0, 0.1])), [1.5, 0]
        )
        span = wrap(kernels.span)([tf.constant([1.0, math.inf]), tf.constant(-1.0)])
        assert [span.low, span.high, span.count] == [-1, math.inf, 3]
    # This process has now loaded the library, which must not empty a later import.
    assert cli("import", "tensorflow", library, "-o", "again").out.startswith(
        "again: 2 ops"
    )


def test_tensorflow_itself_cannot_load_that_library(example):
    script = """
import tensorflow as tf
try:
    tf.load_op_library("lab_ops/kernels.so")
except SyntaxError:
    print("refused")
"""
    assert python("-c", script, cwd=example) == "refused\n"


def test_the_standalone_package_runs_without_gen_ops(example):
    script = "import sys; sys.modules['gen_ops'] = None; import main"
    assert python("-c", script, cwd=example).endswith("-2.0 7.0 4\n")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("extern int gone; int* use = &gone;", "another TensorFlow version or C++ ABI"),
        ("int nothing;", "registers no ops"),
    ],
)
def test_libraries_that_give_no_ops(cli, tmp_path, source, message):
    run(program("g++"), "-shared", "-fPIC", "-xc++", "-", "-o", "bad.so", input=source)
    status, _, found = cli("import", "tensorflow", "bad.so", "-o", "out")
    assert status == 2 and message in found


def test_importing_the_package_is_enough_to_load_a_saved_model(example, tmp_path):
    save = f"""
import tensorflow as tf
from lab_ops import kernels
module = tf.Module()
module.f = tf.function(kernels.soft_shrink).get_concrete_function(tf.TensorSpec([]))
tf.saved_model.save(module, {str(tmp_path)!r})
"""
    python("-c", save, cwd=example)
    load = "import lab_ops, tensorflow as tf\n"
    load += f"print(float(tf.saved_model.load({str(tmp_path)!r}).f(tf.constant(2.0))))"
    assert python("-c", load, cwd=example) == "1.5\n"


def test_a_missing_library_is_named_and_tried_again(example, tmp_path):
    shutil.copytree(example / "lab_ops", tmp_path / "lab_ops")
    (tmp_path / "lab_ops/kernels.so").rename(tmp_path / "later.so")
    script = """
import os
from lab_ops import kernels
try:
    kernels.soft_shrink(2.0)
except OSError as error:
    print(error)
os.rename("later.so", "lab_ops/kernels.so")
print(float(kernels.soft_shrink(2.0)))
"""
    printed = python("-c", script, cwd=tmp_path)
    assert "lab_ops/kernels.so does not exist" in printed
    assert printed.endswith("\n1.5\n")


def test_a_second_copy_of_the_library_is_not_loaded(example, tmp_path):
    """TensorFlow refuses to run an op whose kernel was registered twice."""
    for name in ("first", "second", "third"):
        shutil.copy(example / "lab_ops/kernels.so", tmp_path / f"{name}.so")
    options = {"backend": "tensorflow", "libraries": ["../second.so", "../third.so"]}
    gen_ops.generate(example / "opdefs", tmp_path / "other", **options)
    script = f"""
import sys, tensorflow as tf
tf.load_library("./first.so")
sys.path.append({str(example)!r})
import lab_ops, other
print(float(lab_ops.kernels.soft_shrink(2.0)), float(other.kernels.soft_shrink(2.0)))
"""
    assert python("-c", script, cwd=tmp_path) == "1.5 1.5\n"


def test_the_wheel_holds_the_library_and_names_its_platform(example, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=example)
    (wheel,) = tmp_path.glob("*.whl")
    assert not wheel.name.endswith("-any.whl")
    assert "lab_ops/kernels.so" in zipfile.ZipFile(wheel).namelist()


ONE_OP = """
#include "tensorflow/core/framework/op.h"
extern const char name[], attr[];
static auto registered = tensorflow::register_op::OpDefBuilderWrapper(name).Attr(attr)();
"""


@pytest.fixture(scope="module")
def make_library(tmp_path_factory):
    """TensorFlow's headers compile slowly, so all of these share one object."""
    shared = tmp_path_factory.mktemp("one op") / "one_op.o"
    compiler = program("g++"), "-fPIC", "-w", "-DNDEBUG", *QUICK_LINKER
    flags = tf.sysconfig.get_compile_flags()
    run(*compiler, *flags, "-c", "-xc++", "-", "-o", shared, input=ONE_OP)

    def call(file, op, more="", attr="n: int"):
        source = f'extern const char name[] = "{op}", attr[] = "{attr}"; {more}'
        linked = "-shared", "-o", file, *tf.sysconfig.get_link_flags()
        run(*compiler, shared, "-xc++", "-", *linked, input=source)
        return file

    return call


def test_each_library_is_read_as_if_alone(cli, tmp_path, make_library):
    ops = {"a.so": "LabA", "b.so": "LabB", "a_again.so": "LabA", "c.so": "LabC"}
    for file, op in ops.items():
        make_library(file, op)
    assert cli("import", "tensorflow", *ops, "-o", "out").status == 0
    found = {
        path.stem: [op["name"] for op in yaml.safe_load(path.read_text())["ops"]]
        for path in (tmp_path / "out").iterdir()
    }
    assert found == {"a": ["LabA"], "b": ["LabB"], "c": ["LabC"]}
    make_library("rival.so", "LabA", attr="other: int")
    message = cli("import", "tensorflow", "a.so", "rival.so", "-o", "out").err
    assert "LabA is in both a.so and rival.so, and the two differ" in message


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("int x = (__builtin_trap(), 0);", "crashed while loading bad.so"),
        ("extern int gone; int* use = &gone;", "bad.so cannot be loaded"),
    ],
)
def test_the_one_library_that_fails_is_named(
    cli, tmp_path, make_library, fault, message
):
    files = [
        make_library("first.so", "LabA"),
        make_library("bad.so", "LabB", fault),
        make_library("last.so", "LabC"),
    ]
    status, _, found = cli("import", "tensorflow", *files, "-o", "out")
    assert status == 2 and not (tmp_path / "out").exists()
    assert message in found and "first.so" not in found and "last.so" not in found
