"""Checks a whole model, types its outputs, and traces each error to the user's line."""

import re
from collections.abc import Iterator, Sequence

import onnx
from onnx import checker

from ....runtime.toolkit import ANY
from ..graph import places
from ..graph.ir import Value
from ..graph.serializing import Serializer
from ..schema import registry
from ..schema.dtypes import dtype_of_type, lacks_rank, shape_of_type, type_proto
from ..schema.protos import all_nodes, graphs_in
from ..shapes import inference, infos
from ..shapes.cache import ShapeCache
from . import foreign

# What comes before and after a node's name in the errors of ONNX and onnxruntime.
_BEFORE_A_NAME = re.compile(r"(?i)name: ?|node ?\(|node, \(\"|node ['\"]|node:")
_AFTER_A_NAME = re.compile(r"[)\"'\s,]|$")


def checked(
    model: onnx.ModelProto,
    serializer: Serializer,
    shapes: ShapeCache,
    outputs: Sequence[Value],
) -> onnx.ModelProto:
    """A copy of the model with typed outputs, once it has passed ONNX's checks."""
    specs = [*serializer.specs, *serializer.inner_specs.values()]
    contrib = list(filter(registry.is_contrib, specs))
    is_standard = all(map(registry.is_standard, specs))
    has_sizes = any(spec.name in ("Shape", "Size", "Reshape") for spec in specs)
    try:
        if not is_standard:
            inference.infer(foreign.standard_part(model, serializer))
        inferred = inference.infer(model)
        # Any symbol that is not in the model yet is one that inference has made up.
        given = (*model.graph.input, *model.graph.value_info, *model.graph.output)
        symbols = {size for each in given for size in shape_of_type(each.type) or ()}
        for output, value in zip(inferred.graph.output, outputs):
            found = infos.keep_symbols(infos.of_type(output.type), symbols).shape
            # Inference node by node takes time, so it runs only where it may know more.
            if has_sizes or not is_standard or found is None or None in found:
                dtype, shape, _ = shapes.checked_info_of(value)
                shape = infos.merged(found, shape)
                if shape != found and dtype != ANY and "(" not in dtype:
                    shape = infos.merged(shape, shape_of_type(output.type))
                    output.type.CopyFrom(type_proto(dtype, shape))
        if contrib:
            types = inference.infer_with_onnxruntime(inferred)
            for output, known in zip(inferred.graph.output, types):
                if lacks_rank(output.type):
                    output.type.CopyFrom(known)
        del inferred.graph.value_info[:]
        inferred.graph.value_info.extend(model.graph.value_info)
        additions = {spec.name for spec in contrib if not registry.domain_of(spec)}
        with foreign.out_of_the_default_domain(inferred, additions):
            _run_checker(inferred, shapes, outputs)
    except inference.ERRORS as error:
        raise _located(error, model, shapes) from None
    return inferred


def _run_checker(
    model: onnx.ModelProto, shapes: ShapeCache, outputs: Sequence[Value]
) -> None:
    """Runs onnx.checker, but only warns of an input or output of unknown rank."""
    graph, unranked = model.graph, []
    values = {each.name: value for each, value in zip(graph.output, outputs)}
    for each in (*graph.input, *graph.output):
        if lacks_rank(each.type):
            cure = "state it with Model.declare(value, dtype, shape)"
            if (value := values.get(each.name)) and value.is_output:
                cure += f". It comes from {shapes.nodes[value.position].place}"
            if dtype_of_type(each.type) == ANY:
                raise ValueError(
                    f"the dtype of {each.name!r} cannot be inferred; {cure}"
                )
            each.type.tensor_type.shape.SetInParent()  # the checker insists on a rank
            unranked.append((each, cure))
    checker.check_model(model)
    for each, cure in unranked:
        each.type.tensor_type.ClearField("shape")
        places.warn(
            f"the rank of {each.name!r} is unknown, which runtimes accept but "
            f"onnx.checker does not; {cure}"
        )


def _located(
    error: Exception, model: onnx.ModelProto, shapes: ShapeCache
) -> ValueError:
    """Rewords an error to begin with the place of the node that it names."""
    # The errors after the first are mostly its consequences.
    text = re.split(r"\n(?=\(op_type:)", str(error).strip())[0].strip()
    positions, named = {node.name: at for at, node in enumerate(shapes.nodes)}, []
    for before in _BEFORE_A_NAME.finditer(text):
        ends = _AFTER_A_NAME.finditer(text, before.end())
        names = [text[before.end() : end.start()] for end in ends]
        named += [positions[name] for name in names if name in positions][-1:]
    if isinstance(error, checker.ValidationError):  # it names only the outermost node
        named += [positions[n] for n in _invalid_nodes(model) if n in positions][:1]
    if not named:
        return ValueError(f"the model is not valid: {text}")
    # The first is the innermost, as a subgraph's nodes come before the node that has it.
    return ValueError(shapes.describe_error(shapes.nodes[min(named)], text))


def _invalid_nodes(model: onnx.ModelProto) -> Iterator[str]:
    context = checker.C.CheckerContext()
    context.ir_version = model.ir_version
    context.opset_imports = {each.domain: each.version for each in model.opset_import}
    for node in all_nodes(model.graph.node):
        if not foreign.is_foreign(node) and not any(graphs_in(node.attribute)):
            try:
                checker.check_node(node, context)
            except checker.ValidationError:
                yield node.name
