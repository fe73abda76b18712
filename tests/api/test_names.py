"""Names that callers may want, and names that would harm them."""

import inspect

import pytest
from helpers import assert_lints_clean, folder_of, import_generated, write

from gen_ops.runtime import Kernels


@pytest.fixture
def package(tmp_path):
    def call(text, **options):
        return import_generated(write(tmp_path / "ops.yaml", text), tmp_path, **options)

    return call


def test_an_endpoint_may_be_a_dunder_that_python_does_not_use(package):
    ops = package("ops: [{name: info, endpoints: [__array_namespace_info__]}]").ops
    assert ops.__array_namespace_info__.__name__ == "__array_namespace_info__"


def test_a_flat_package_can_have_fft_dot_fft(package):
    xp = package("ops: [{name: add}, {name: b, endpoints: [fft.fft]}]", flat=True)
    assert inspect.isfunction(xp.add) and inspect.isfunction(xp.fft.fft)


def test_an_alias_of_a_hidden_op_is_clean(package):
    made = package("ops: [{name: A, visibility: hidden, endpoints: [a, other.b]}]")
    assert_lints_clean(folder_of(made), types=False)


@pytest.mark.parametrize("module", ["aux", "CON", "deep.com1", "nul.inner"])
def test_a_file_name_that_windows_reserves_gets_a_warning(cli, tmp_path, module):
    write(tmp_path / "ops.yaml", f"module: {module}\nops: [{{name: A}}]")
    status, _, message = cli("generate", "ops.yaml", "-o", "out")
    assert status == 0 and "warning: Windows reserves the name" in message


def test_not_equal_does_not_negate_the_tensor_that_equal_gives(package):
    made = package("""
    ops:
      - name: Equal
        methods: [__eq__]
        inputs: [{name: x, type: any}, {name: y, type: any}]
        outputs: [{name: z, type: any}]
    """)
    x = type("Tensor", (made.TensorMethods,), {"dtype": "bool"})()
    with Kernels() as backend:
        backend.register("Equal")(lambda x, y: [True, False])
        assert (x == 1) == [True, False]
        with pytest.raises(TypeError, match="`!=` has no op; add __ne__"):
            assert x != 1


def test_an_endpoint_that_looks_like_a_method(cli, tmp_path):
    write(tmp_path / "ops.yaml", "ops: [{name: Mul, endpoints: [Tensor.__mul__]}]")
    status, _, message = cli("generate", "ops.yaml", "-o", "out")
    assert status == 0 and "warning" in message and "methods: [__mul__]" in message
    assert "def __mul___(" in (tmp_path / "out/Tensor.py").read_text()
