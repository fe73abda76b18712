"""TensorFlow's whole catalogue, beside the classes that its wheel ships."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from cpp_tools import diagnostics, generate, graph_of, printed_by, tensorflow_folder
from helpers import write

from gen_ops.definitions.files import read_definitions
from gen_ops.definitions.reading import read
from gen_ops.diagnostics import Problems
from gen_ops.emitters.classes import defaults
from gen_ops.emitters.classes.members import members_of
from gen_ops.emitters.classes.modules import build_modules
from gen_ops.emitters.classes.types import DTYPES
from gen_ops.model import Arg

pytestmark = pytest.mark.slow

# TensorFlow's headers use aliases that it has since deprecated.
SAME_TYPES = {
    r"::tensorflow::": "",
    r"\bStringPiece\b": "absl::string_view",
    r"\bint64\b": "int64_t",
    r"\bDataTypeSlice\b": "absl::Span<const DataType>",
    r"gtl::ArraySlice<": "absl::Span<const ",
    r"\w+::Attrs&": "Attrs&",
}
# Two of the wheel's headers also hold the ops that ApiDefs hide or skip.
SHOWN_ANYWAY = [
    "DeviceIndex",
    "DisableCopyOnRead",
    "FakeParam",
    "StatelessCase",
    "ToBool",
]
# These classes misspell the op's default: a scalar shape as one of unknown rank, and a
# uint8 tensor as an int32 one. Ours send the op's own.
WRONG_IN_TENSORFLOW = {
    "ImageSummary": "bad_color",
    "MutableDenseHashTable": "value_shape",
    "MutableHashTableOfTensors": "value_shape",
}
OWNING_TYPES = {"absl::string_view": "std::string", "absl::Span<const ": "std::vector<"}


class Interface(NamedTuple):
    constructors: list
    setters: list
    static_setters: list
    attrs_fields: list
    operators: list
    fields: list
    aliases: list


def interfaces(text):
    text = " ".join(re.sub(r"(?m)^ *//.*", "", text).split())
    text = re.sub(r"\[\[deprecated\(.*?\"\)\]\] ", "", text).replace("( ", "(")
    for pattern, plain in SAME_TYPES.items():
        text = re.sub(pattern, plain, text)
    aliases = re.findall(r"typedef (\w+) (\w+);", text)
    aliases += [pair[::-1] for pair in re.findall(r"using (\w+) = (\w+);", text)]
    found = {}
    for name, body in re.findall(
        r"class (\w+) \{ public:(.*?operation;(?: Output\w* \w+;)*) \};", text
    ):
        found[name] = Interface(
            re.findall(rf" {name}\((const Scope&.*?)\);", body),
            re.findall(r"(?:RESULT|nodiscard\]\]) Attrs (\w+\(.*?\))", body),
            re.findall(r"static Attrs (\w+\(.*?\))", body),
            re.findall(r"(?<=[;}] )(?!ret\.)([\w:<> ]+) (\w+_) =", body),
            re.findall(r"(?:operator \w+|\w+ operator\[\]|Node\* node)\(.*?\)", body),
            re.findall(r"(Operation|Output|OutputList) (\w+);", body),
            [alias for target, alias in aliases if target == name],
        )
    return found


def with_owning_fields(interface):
    fields = interface.attrs_fields
    for view, owner in OWNING_TYPES.items():
        fields = [(type_.replace(view, owner), name) for type_, name in fields]
    return interface._replace(attrs_fields=fields)


def public_headers():
    folder = tensorflow_folder() / "include/tensorflow/cc/ops"
    return [path for path in sorted(folder.glob("*.h")) if "_internal" not in path.name]


@pytest.fixture(scope="module")
def theirs():
    return interfaces("".join(path.read_text("utf-8") for path in public_headers()))


@pytest.fixture(scope="module")
def catalogue(corpus, imported, tmp_path_factory):
    sources = corpus / "ops-2.21.pbtxt", "--api-defs", corpus / "base_api"
    shown = [{"name": name, "visibility": "visible"} for name in SHOWN_ANYWAY]
    overrides = tmp_path_factory.mktemp("shown") / "shown.yaml"
    return [imported("tensorflow", *sources), write(overrides, f"overrides: {shown}")]


def test_the_interfaces_are_tensorflows(corpus, catalogue, theirs, tmp_path):
    generate(catalogue, tmp_path / "ours")
    header = (tmp_path / "ours/ops.h").read_text("utf-8")
    ours = interfaces(header.partition("namespace internal")[0])
    op_list = (corpus / "ops-2.21.pbtxt").read_text("utf-8")
    for name, interface in theirs.items():
        assert interface.constructors and interface.fields
        if name in ours:
            assert ours[name] == with_owning_fields(interface), name
        else:
            assert f'name: "{name}"' not in op_list
    assert len(theirs.keys() & ours.keys()) >= 720
    assert sum(len(interface.setters) for interface in theirs.values()) >= 780


def test_every_installed_op_compiles_without_warnings(imported, tmp_path):
    assert generate(imported("tensorflow"), tmp_path / "ours").op_count > 1500
    assert diagnostics(tmp_path / "ours/ops.cc") == ""


def dtype_of(op, arg):
    attr = op.type_attr(arg)
    name = arg.type.name if attr is None else (attr.allowed or ["float32"])[0]
    return DTYPES[name] + "_REF" * arg.ref


def argument(op, member):
    """Something that the parameter takes. Inputs differ, so that a swap shows."""
    if isinstance(member, Arg):
        maker = "List" if op.is_list(member) else "One"
        return f'{maker}("{member.name}", {dtype_of(op, member)})'
    item = {
        "string": f'"{member.name}"',
        "int": str(op.attrs.index(member) + 2),
        "float": f"{op.attrs.index(member)}.5f",
        "bool": "true",
        "type": "DT_FLOAT",
        "shape": "PartialTensorShape({2})",
        "tensor": "TensorProto()",
        "func": "NameAttrList()",
    }[member.kind]
    if member.allowed:
        item = defaults.item(member, member.allowed[0])
    length = max(member.minimum or 0, 2)
    return f"{{{', '.join([item] * length)}}}" if member.is_list else item


def calls(catalogue, names):
    library = read(read_definitions(catalogue), Problems()).merged
    for wrapper in build_modules(library, Problems())["ops"].wrappers:
        op, name = wrapper.main.op, wrapper.main.name
        if name in names and not wrapper.main.hidden:
            members = members_of(op, name)
            given = "".join(f", {argument(op, m)}" for m in members.parameters)
            fields = "".join(f", op.{field}" for field in members.outputs.values())
            yield f"COMPARE({name}, (scope{given}), (op.operation{fields}));\n"


def assert_has_the_ops_default(node, name):
    from gen_ops.backends.tensorflow.attrs import from_proto
    from gen_ops.backends.tensorflow.internals import registered_op

    (attr,) = (attr for attr in registered_op(node.op).attr if attr.name == name)
    sent, own = (
        from_proto(v, attr.type) for v in (node.attr[name], attr.default_value)
    )
    assert sent == own


def test_every_class_makes_tensorflows_node(catalogue, theirs, tmp_path):
    """This also compiles the whole catalogue, with warnings as errors."""
    generate(catalogue, tmp_path / "ours")
    includes = "".join(
        f'#include "tensorflow/cc/ops/{h.name}"\n' for h in public_headers()
    )
    write(tmp_path / "headers.inc", includes)
    write(tmp_path / "calls.inc", "".join(calls(catalogue, theirs)))
    source = write(tmp_path / "main.cc", '#include "every_class.cc"')
    printed = printed_by(source, f"-I{Path(__file__).parent}", f"-I{tmp_path}")
    names = [key.split()[-1] for key in printed if key.startswith("ours graph")]
    assert len(names) >= 720
    for name in names:
        for side in ("ours", "theirs"):
            assert not printed[f"{side} graph {name}"].startswith("error"), name
        assert printed[f"ours outputs {name}"] == printed[f"theirs outputs {name}"]
        (node,) = graph_of(printed[f"ours graph {name}"]).node
        (wanted,) = graph_of(printed[f"theirs graph {name}"]).node
        if attr := WRONG_IN_TENSORFLOW.get(name):
            assert_has_the_ops_default(node, attr)
            wanted.attr[attr].CopyFrom(node.attr[attr])
        assert node == wanted, name
