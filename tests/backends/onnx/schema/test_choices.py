"""The values of string attrs."""

import re

import pytest

from gen_ops.runtime import OpSpec, spec_of, wrappers

pytest.importorskip("onnx")

from gen_ops.backends.onnx import Model
from gen_ops.backends.onnx.schema import choices, registry

pytestmark = pytest.mark.filterwarnings("error")


def test_a_misspelt_choice_is_refused_at_the_call(ops, ml, contrib, opset):
    with Model() as m:
        x = m.input("x", "float32", [1, 1, 3])
        listed = "'constant', 'reflect', 'edge', 'wrap', not 'reflct'; did you mean 'reflect'"
        with pytest.raises(ValueError, match=listed):
            ops.pad(x, [0] * 6, mode="reflct")
        for call in (
            lambda: ops.conv(x, x, auto_pad=b"same_upper"),
            lambda: contrib.fused_conv(x, x, auto_pad="SAME"),
            lambda: ml.normalizer(x, norm="l2"),
            lambda: ops.rnn(x, x, x, activations=["tahn"]),
            lambda: ops.grid_sample(x, x, mode="bilinear"),
            lambda: opset(13, "Pad").ai_onnx.pad(x, [0] * 6, mode="wrap"),
            lambda: m.node("Resize", x, None, [1, 1, 2], mode="bilinear"),
        ):
            with pytest.raises(ValueError, match="must be one of"):
                call()
        ops.conv(x, x, auto_pad=b"SAME_UPPER")
        ops.einsum([x], equation="abc->a")


def test_each_listed_choice_is_in_the_ops_own_text():
    for domain, rows in choices.TABLE.items():
        for names, attr, _ in rows:
            for name in names.split():
                history = [
                    s for s in registry.history_of(name, domain) if attr in s.attributes
                ]
                assert history, (name, attr)
                for schema in history:
                    spec = OpSpec(name, domain=domain, version=schema.since_version)
                    text = f"{schema.doc} {schema.attributes[attr].description}"
                    listed = choices.choices_of(spec, attr)
                    is_described = not domain or attr != "auto_pad"
                    missing = [c for c in listed if not re.search(rf"\b{c}\b", text)]
                    assert listed and not (missing and is_described), (spec, missing)


def test_no_default_is_refused_and_no_mode_is_forgotten(onnx_ops):
    for spec in map(spec_of, wrappers(onnx_ops).values()):
        for attr in spec.attrs:
            if attr.kind == "string" and attr.has_default:
                choices.check(spec, attr.name, attr.default)
            if attr.type == "string" and attr.name in ("mode", "auto_pad", "reduction"):
                assert choices.choices_of(spec, attr.name), spec
