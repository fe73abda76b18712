"""What users stored and wrote against a release keeps working. See tests/frozen."""

import importlib
import shutil

import pytest
from helpers import ROOT, python

FROZEN = ROOT / "tests/frozen"

PUBLIC = {
    "gen_ops": "GenOpsError Report __version__ generate",
    "gen_ops.runtime": "ArgSpec AttrSpec Backend Graph Kernels Node NodeBuilder OpSpec "
    "Tape TensorValue Value decompose decomposition spec_of use wrappers",
    "gen_ops.runtime.support": "Alias ArgSpec AttrSpec DTypeLike LazyModule LazyNames "
    "OpSpec Package ShapeLike TensorValue deprecated direct is_operand load new_builder",
    "gen_ops.runtime.toolkit": "ANY Chain DTypeLike Package UniqueNames can_hold "
    "convert_scalars deprecation_decorator direct_unless dtype_family dtype_name fits flatten "
    "is_diverted must_be require_loaded shorten_traceback suggested_dtype with_python_types",
    "gen_ops.api": "NO_DEFAULT Api ApiOptions Argument CallPlan Function Parameter "
    "Passing build_api",
    "gen_ops.emitters": "Emitter Option Request",
    "gen_ops.engines": "Engine ImportRequest Importer Option",
    "gen_ops.backends.numpy": "DTypeLike Tensor TensorLike backend",
    "gen_ops.backends.onnx": "DTypeLike Model Tensor TensorLike Value backend",
    "gen_ops.backends.tensorflow": "DTypeLike FunctionLike Operation ShapeLike Tensor "
    "TensorLike TensorProto backend",
    "gen_ops.backends.torch": "DTypeLike Tensor TensorLike backend",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names(name):
    module = importlib.import_module(name)
    assert module.__all__ == PUBLIC[name].split()
    assert all(hasattr(module, member) for member in module.__all__)


def test_an_old_package_still_runs():
    assert python("program.py", "frozen_ops", cwd=FROZEN) == "fine\n"


@pytest.mark.slow
def test_old_definitions_settings_and_templates_still_generate(cli, tmp_path):
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    assert cli().status == 0
    for package in ("frozen_ops", "templated_ops"):
        assert python("program.py", package) == "fine\n"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["numpy", "tensorflow", "onnx", "standalone"])
def test_each_engines_package_runs_as_it_was_and_regenerated(cli, tmp_path, kind):
    shutil.copytree(FROZEN / "engines", tmp_path, dirs_exist_ok=True)
    assert python(f"call_{kind}.py") == "fine\n"
    assert cli("-o", f"{kind}_ops").status == 0
    assert python(f"call_{kind}.py") == "fine\n"


def test_the_bundled_library_breaks_no_caller(cli):
    outcome = cli("diff", FROZEN / "bundled", ROOT / "opdefs")
    assert outcome.status == 0, outcome.out
