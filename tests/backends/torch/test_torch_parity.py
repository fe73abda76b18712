"""Every registered schema, and PyTorch's own sample inputs, against `torch.ops`."""

import inspect
import itertools
import keyword
import re
import warnings

import pytest
from helpers import assert_lints_clean, folder_of, import_generated, python

from gen_ops.runtime import wrappers

torch = pytest.importorskip("torch")

pytestmark = pytest.mark.slow

FRESH_NAMES = "import torch; print(*torch._C._dispatch_get_all_op_names())"
SAMPLES_PER_OP = 6
CALLS_PER_OVERLOAD = 3


def key_of(schema):
    return f"{schema.name}.{schema.overload_name}".removesuffix(".")


def test_every_namespace_generates_with_its_schemas_parameters(imported, capsys):
    names = set(python("-c", FRESH_NAMES).split())
    namespaces = sorted({name.partition("::")[0] for name in names})
    folder = imported("torch", *(f"--namespace={name}" for name in namespaces))
    left_out = set(re.findall(r"left out (\S+): ", capsys.readouterr().err))
    schemas = {key_of(s): s for s in torch._C._jit_get_all_schemas()}
    assert all("..." in str(schemas[key]) for key in left_out)
    package = import_generated(folder, folder.parent, backend="torch")
    functions = wrappers(package)
    assert functions.keys() == names - left_out
    assert sum(key.startswith("aten::") for key in functions) == 3110
    for key, function in functions.items():
        check_parameters(function, schemas[key])
    assert_lints_clean(folder_of(package))
    print(
        f"{len(functions)} overloads in {len(namespaces)} namespaces; left out: {left_out}"
    )


def check_parameters(function, schema):
    parameters = inspect.signature(function).parameters.values()
    seen = set()
    for parameter, argument in zip(parameters, schema.arguments, strict=True):
        is_taken = keyword.iskeyword(argument.name) or argument.name in seen
        seen.add(argument.name)
        assert parameter.name == argument.name + "_" * is_taken
        assert (parameter.kind is parameter.KEYWORD_ONLY) == argument.kwarg_only
        wanted = (
            argument.default_value if argument.has_default_value() else parameter.empty
        )
        default = parameter.default
        if isinstance(default, str) and not isinstance(wanted, str):
            default = torch.ops.aten.add.int(getattr(torch, default), 0)
        assert (list(default) if type(default) is tuple else default) == wanted
        if "Scalar" in str(argument.real_type) or "number" in str(argument.real_type):
            assert type(default) is type(wanted)


def cloned(value):
    if isinstance(value, torch.Tensor):
        return value.detach().clone()
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(cloned, value))
    return {k: cloned(v) for k, v in value.items()} if type(value) is dict else value


def outcome(function, args, kwargs):
    """The result, and the arguments as the call left them."""
    args, kwargs = cloned(args), cloned(kwargs)
    torch.default_generator.manual_seed(0)  # `torch.manual_seed` notes the whole stack
    return function(*args, **kwargs), args, list(kwargs.values())


def same(ours, theirs):
    if isinstance(theirs, torch.Tensor):
        if theirs.layout is not torch.strided:
            return same(ours.to_dense(), theirs.to_dense())
        return (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape) and bool(
            ((ours == theirs) | (ours.isnan() & theirs.isnan())).all()
        )
    if isinstance(theirs, (list, tuple)):
        is_alike = isinstance(ours, list) == isinstance(theirs, list)
        return is_alike and len(ours) == len(theirs) and all(map(same, ours, theirs))
    return type(ours) is type(theirs) and repr(ours) == repr(theirs)


def samples():
    """Each OpInfo's name, with the arguments of some of its samples."""
    from torch.testing._internal.common_methods_invocations import op_db

    for info in op_db:
        supported = info.supported_dtypes("cpu")
        for dtype in (torch.float32, torch.int64):
            if dtype in supported:
                # `sample_inputs` reads the source of the whole stack on each call.
                torch.default_generator.manual_seed(0)
                found = info.sample_inputs_func(info, "cpu", dtype, False)
                for sample in itertools.islice(found, SAMPLES_PER_OP):
                    yield info, (sample.input, *sample.args), sample.kwargs


def try_overloads(compare, info, args, kwargs):
    """Offers a sample to each overload of its op, in place and with `out` too."""
    written = info.aten_name or info.name, *(alias.name for alias in info.aliases)
    bases = [name.removeprefix("nn.functional.").replace(".", "_") for name in written]
    for name in (base + ending for base in bases for ending in ("", "_")):
        packet = getattr(torch.ops.aten, name, None)
        ops = [getattr(packet, word) for word in packet.overloads()] if packet else []
        outs = {op: [a.name for a in op._schema.arguments if a.is_out] for op in ops}
        results = [compare(op, args, kwargs) for op in ops if not outs[op]]
        result = next((r for r in results if r is not None), None)
        buffers = result if type(result) is tuple else (result,)
        for op in ops:
            if result is not None and len(outs[op]) == len(buffers):
                zeros = [
                    torch.zeros_like(b) if torch.is_tensor(b) else b for b in buffers
                ]
                compare(op, args, {**kwargs, **dict(zip(outs[op], zeros))})


def test_results_and_mutations_equal_those_of_torch_ops(aten, chained_aten, plain_aten):
    plain = {key: getattr(plain_aten, f.__name__) for key, f in wrappers(aten).items()}
    routes = wrappers(aten), wrappers(chained_aten), plain
    counts = {}

    def compare(op, args, kwargs):
        key = key_of(op._schema)
        # Uninitialised memory differs from call to call.
        if key not in routes[0] or "empty" in key or "resize" in key:
            return None
        if counts.get(key) == CALLS_PER_OVERLOAD:
            return None
        try:
            wanted = outcome(op, args, kwargs)
        except Exception:  # noqa: BLE001 - the sample does not suit this overload
            return None
        if same(outcome(op, args, kwargs), wanted):
            renamed = {k + "_" * keyword.iskeyword(k): v for k, v in kwargs.items()}
            for functions in routes:
                assert same(outcome(functions[key], args, renamed), wanted), key
            counts[key] = counts.get(key, 0) + 1
        return wanted[0]

    with warnings.catch_warnings(action="ignore"):
        for info, args, kwargs in samples():
            try_overloads(compare, info, args, kwargs)
    print(f"{len(counts)} overloads agree, in {sum(counts.values())} calls")
    assert len(counts) > 1000
