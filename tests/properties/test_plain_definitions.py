"""Any valid definition that PyTorch could have gives a file that passes its arguments on."""

import dataclasses
import inspect
import sys
import tempfile
import types
import typing
import warnings
from pathlib import Path

import pytest
import strategies
from hypothesis import assume, given
from torch_files import load_file

from gen_ops import GenOpsError
from gen_ops.definitions.dump import as_document, dump
from gen_ops.model import AnyDType, Passing

pytest.importorskip("torch")


def for_pytorch(op):
    def untyped(args):
        return tuple(
            a if a.is_value else dataclasses.replace(a, type=AnyDType()) for a in args
        )

    kinds = ("string", "int", "float", "bool", "complex", "number")
    return dataclasses.replace(
        op,
        methods=(),
        endpoints=(),
        order=None,
        signature=op.signature if all(a.kind in kinds for a in op.attrs) else None,
        output_count=False,
        inputs=untyped(op.inputs),
        outputs=tuple(a for a in untyped(op.outputs) if "object" not in str(a.type)),
        attrs=tuple(attr for attr in op.attrs if attr.kind in kinds),
    )


class Spy:
    """The namespace that `--ops-from` names. It keeps the path and arguments of a call."""

    def __init__(self, path=()):
        self.__path = path

    def __getattribute__(self, name):
        return Spy((*object.__getattribute__(self, "_Spy__path"), name))

    def __call__(self, *args):
        Spy.last = object.__getattribute__(self, "_Spy__path"), args


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:(?s).* is deprecated")
@given(strategies.ops().map(for_pytorch), strategies.docs)
def test_generated_files(op, description):
    sys.modules["spied"] = types.SimpleNamespace(ops=Spy())
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="error"):
        path = Path(name, "ops.yaml")
        document = as_document("ops", [op], description, strategies.OWN_DTYPES)
        path.write_bytes(dump(document).encode())
        try:
            module = load_file(path, Path(name), ops_from="spied:ops")
        except GenOpsError as error:
            assume(
                "list of lists" not in str(error)
                and "a PyTorch op has no" not in str(error)
            )
            raise
        typed = load_file(path, Path(name), style="protocol", ops_from="spied:ops")
    assert typed.ops is sys.modules.pop("spied").ops
    defined = (f for f in vars(module).values() if type(f) is types.FunctionType)
    (function,) = (
        f
        for f in defined
        if f.__module__ == module.__name__ and f.__name__ != "__getattr__"
    )
    signature = inspect.signature(function)
    assert len(typing.get_type_hints(function)) == len(signature.parameters) + 1
    slots = op.signature.slots if op.signature else [(n, None) for n in op.arg_order]
    given = {
        parameter: (name,) if passing is Passing.STARRED else name
        for parameter, (name, passing) in zip(
            signature.parameters, slots[: len(op.inputs)]
        )
    }
    bound = inspect.BoundArguments(signature, given)
    bound.apply_defaults()
    function(*bound.args, **bound.kwargs)
    path, arguments = Spy.last
    assert path == (op.name, op.overload or "default")
    inputs = [a[0] if type(a) is tuple else a for a in arguments[: len(op.inputs)]]
    assert inputs == [arg.name for arg in op.inputs]
    assert repr(arguments[len(op.inputs) :]) == repr(tuple(a.default for a in op.attrs))
    del sys.modules[module.__name__], sys.modules[typed.__name__]
