"""`split: true` spreads a module over files, and callers notice nothing."""

import pickle
import sys

import pytest
from helpers import (
    assert_lints_clean,
    folder_of,
    import_generated,
    python,
    recorded,
    write,
)

from gen_ops.runtime import Graph, wrappers

NAMES = [f"{word}{number}" for word in ("Add", "Abs", "Mul") for number in range(60)]
OPS = "".join(f"  - {{name: {name}}}\n" for name in NAMES) + """\
  - name: AddPair
    methods: [pair]
    endpoints: [add_pair, zip, other.pair, {name: mul_pair, deprecated: true}]
    inputs: [{name: x, type: float32}]
    outputs: [{name: a, type: float32}, {name: b, type: float32}]
  - {name: Secret, visibility: hidden, methods: [secret], inputs: [{name: x, type: any}]}
  - {name: PartAd, visibility: hidden}
"""


@pytest.fixture
def packages(tmp_path):
    path = write(tmp_path / "ops.yaml", f"ops:\n{OPS}")
    choice = write(tmp_path / "mine.yaml", "module: ops\nsplit: true")
    return [import_generated(p, tmp_path, flat=True) for p in (path, [path, choice])]


@pytest.mark.filterwarnings("ignore:.* is deprecated")
def test_the_api_is_the_same(packages):
    whole, split = packages
    assert split.ops.__all__ == whole.ops.__all__ and split.__all__ == whole.__all__
    assert recorded(split.ops.mul7).op == "Mul7"
    assert f"{split.__name__}.ops._part_ab" not in sys.modules
    assert all(hasattr(split.ops, name) for name in whole.ops.__all__)
    assert wrappers(split).keys() == wrappers(whole).keys()
    assert split.ops.zip is split.other.pair is split.add_pair
    assert recorded(split.ops._part_ad).op == "PartAd"
    with Graph():
        assert type(split.ops.mul_pair(1.0)) is split.ops.AddPairResult
    assert pickle.loads(pickle.dumps(split.ops.abs3)) is split.ops.abs3
    assert len(list(folder_of(split).glob("ops/_part*.py"))) >= 3


@pytest.mark.slow
def test_the_files_are_clean_and_type_checkers_see_through(packages, tmp_path):
    folder = folder_of(packages[1])
    assert_lints_clean(folder)
    caller = (
        f"from {folder.name} import ops\nops._secret(1)\nreveal_type(ops.add_pair(1))"
    )
    write(tmp_path / "caller.py", caller)
    assert "AddPairResult" in python(
        "-m", "mypy", "--strict", "caller.py", cwd=tmp_path
    )


@pytest.mark.slow
def test_an_import_splits_only_when_asked(cli, tmp_path):
    pytest.importorskip("onnx")
    for flags, file in (([], "ai_onnx.py"), (["--split"], "ai_onnx/__init__.py")):
        assert cli("import", "onnx", *flags, "-o", "opdefs").status == 0
        assert cli("generate", "opdefs", "-o", "out").status == 0
        assert (tmp_path / "out" / file).exists()
    assert not (tmp_path / "out/ai_onnx.py").exists()
