"""ONNX's own single-node cases, rebuilt by calling the generated wrappers."""

import functools
import warnings

import numpy as np
import pytest
from helpers import import_generated

from gen_ops.runtime import spec_of, wrappers

onnx = pytest.importorskip("onnx")

from onnx.backend.test.loader import load_model_tests
from onnx.reference import ReferenceEvaluator

from gen_ops.backends.onnx import Model


def plain(value):
    is_proto = isinstance(value, onnx.TensorProto)
    return onnx.numpy_helper.to_array(value) if is_proto else value


def assert_same(got, wanted, case):
    if isinstance(wanted, list):
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair, case)
        return
    got, wanted = np.asarray(got), np.asarray(plain(wanted))
    assert got.shape == wanted.shape
    if wanted.dtype.kind in "OSU":
        assert got.tolist() == wanted.tolist()
    else:
        assert got.dtype == wanted.dtype
        got, wanted = got.astype(np.complex128), wanted.astype(np.complex128)
        np.testing.assert_allclose(got, wanted, rtol=case.rtol, atol=case.atol)


def check(model, case):
    for inputs, outputs in case.data_sets:
        feeds = {i.name: plain(v) for i, v in zip(case.model.graph.input, inputs)}
        assert_same(ReferenceEvaluator(model).run(None, feeds), list(outputs), case)


def op_of(case):
    (node,) = case.model.graph.node
    versions = {opset.domain: opset.version for opset in case.model.opset_import}
    return node.domain, versions[node.domain], node.op_type


def draws_without_a_seed(case):
    (node,) = case.model.graph.node
    is_random = node.op_type.startswith(("Bernoulli", "Multinomial", "Random"))
    return is_random and all(attribute.name != "seed" for attribute in node.attribute)


def passes_as_shipped(case):
    if draws_without_a_seed(case):  # it would pass only by luck
        return False
    try:
        check(case.model, case)
    except Exception:  # noqa: BLE001 - the evaluator fails in many ways
        return False
    return True


def rebuild(case, function):
    graph, spec = case.model.graph, spec_of(function)
    (node,) = graph.node
    with Model() as m:
        values = {info.name: m.input(info.name, info.type) for info in graph.input}
        for tensor in graph.initializer:
            values.setdefault(tensor.name, tensor)
        given = [values.get(name) for name in node.input]
        given += [None] * (len(spec.inputs) - len(given))
        arguments = {
            arg.param: (
                [v for v in given[at:] if v is not None] if arg.is_list else given[at]
            )
            for at, arg in enumerate(spec.inputs)
        }
        for attribute in node.attribute:
            value = onnx.helper.get_attribute_value(attribute)
            arguments[spec.attr[attribute.name].param] = value
        if spec.outputs[-1].variadic:
            arguments["output_count"] = len(node.output) - len(spec.outputs) + 1
        result = function(**arguments)
    made = dict(
        zip(node.output, result if isinstance(result, (list, tuple)) else [result])
    )
    for info, wanted in zip(graph.output, case.data_sets[0][1]):
        if (shape := made[info.name].shape) is not None:
            sizes = zip(shape, np.shape(plain(wanted)), strict=True)
            assert all(a == b for a, b in sizes if isinstance(a, int)), shape
    return m.build({o.name: m.declare(made[o.name], o.type) for o in graph.output})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_node_cases(imported):
    @functools.cache
    def functions(domain, version):
        arguments = f"--domain={domain or 'ai.onnx'}", f"--opset={version}"
        names = {op for *opset, op in map(op_of, cases) if opset == [domain, version]}
        folder = imported("onnx", *arguments, *(f"--only={n}" for n in sorted(names)))
        return wrappers(import_generated(folder, folder.parent, backend="onnx"))

    with warnings.catch_warnings(action="ignore"):
        cases = [
            c for c in load_model_tests(kind="node") if len(c.model.graph.node) == 1
        ]
    cases = list(filter(passes_as_shipped, cases))
    failures = {}
    for case in cases:
        domain, version, op = op_of(case)
        key = f"{domain}::{op}".removeprefix("::")
        try:
            check(rebuild(case, functions(domain, version)[key]), case)
        except Exception as error:  # noqa: BLE001 - all are reported together
            failures[case.name] = repr(error)[:300]
    print(f"{len(cases) - len(failures)} of {len(cases)} cases pass")
    assert len(cases) >= 1617
    assert not failures, "\n".join(f"{name}: {why}" for name, why in failures.items())
