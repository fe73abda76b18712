"""A model with local functions gives the same numbers after it has been inlined."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")

from onnx.parser import parse_model

from gen_ops.backends.onnx import Model

X = np.float32([8, -8])
LEAK = (
    "Leak <slope: float = 0.5> (x) => (y) { y = LeakyRelu <alpha: float = @slope> (x) }"
)


def model(main, *functions, imports='"": 21, "lab": 1'):
    """`main` computes `y` from `x`, and may use `yes`."""
    return parse_model(
        f'<ir_version: 10, opset_import: ["": 21, "lab": 1, "ai.onnx.ml": 3]>'
        f"g (float[2] x) => (float[2] y) <bool yes = {{1}}> {{ {main} }}"
        + "".join(
            (
                text
                if text[0] == "<"
                else f'<domain: "lab", opset_import: [{imports}]> {text}'
            )
            for text in functions
        )
    )


def branch(nodes, condition="yes"):
    """Both branches are `nodes`, which give `z`."""
    graph = f"g () => (float[2] z) {{ {nodes} }}"
    return f"y = If ({condition}) <then_branch = {graph}, else_branch = {graph}>"


def inlined(source):
    m = Model()
    x = m.input("x", "float32", [2])
    m.inline(source, {"x": -x})
    return m.build(m.inline(source, {"x": x}))


CASES = {
    "a default": (model("y = lab.Leak(x)", LEAK), [8, -4]),
    "a default and a value": (
        model("a = lab.Leak <slope = 0.25> (x)  y = lab.Leak(a)", LEAK),
        [8, -1],
    ),
    "the op's default, if the function has none": (
        model("y = lab.Leak(x)", LEAK.replace(": float = 0.5", "")),
        [8, -0.08],
    ),
    "an inner default": (
        model("y = lab.F(x)", "F (x) => (y) { y = lab.Leak(x) }", LEAK),
        [8, -4],
    ),
    "an outer default": (
        model(
            "y = lab.F(x)",
            "F <s: float = 0.25> (x) => (y) { y = lab.Leak <slope: float = @s> (x) }",
            LEAK,
        ),
        [8, -2],
    ),
    "an inner default, if the outer attr is unset": (
        model(
            "y = lab.F(x)",
            "F <s> (x) => (y) { y = lab.Leak <slope: float = @s> (x) }",
            LEAK,
        ),
        [8, -4],
    ),
    "a tensor default": (
        model(
            "y = lab.F(x)",
            "F <w: tensor = float {3}> (x) => (y) "
            "{ c = Constant <value: tensor = @w> ()  y = Mul(x, c) }",
        ),
        [24, -24],
    ),
    "calls in a subgraph": (
        model(branch("a = lab.Leak(x)  z = lab.Leak(a)"), LEAK),
        [8, -2],
    ),
    "a subgraph in a function": (
        model(
            "y = lab.F(x, yes)",
            "F <s: float = 0.25> (a, c) => (y) "
            f"{{ {branch('z = lab.Leak <slope: float = @s> (a)', 'c')} }}",
            LEAK,
        ),
        [8, -2],
    ),
    "overloads": (
        model(
            "a = lab.Leak:steep(x)  y = lab.Leak(a)",
            LEAK,
            '<domain: "lab", overload: "steep", opset_import: ["": 21]> '
            + LEAK.replace("0.5", "4.0"),
        ),
        [8, -16],
    ),
    "absent inputs and outputs": (
        model(
            'y = lab.F(x, "")',
            "F (x, low, high) => (y, n) { n = Neg(x)  y = Clip(n, low, high) }",
        ),
        [-8, 8],
    ),
    "an input that is an output": (
        model("n = Neg(x)  y = lab.F(n)", "F (x) => (x) {}"),
        [-8, 8],
    ),
    "names that the caller has too": (
        model(
            '"F/t" = Neg(x)  t = lab.F("F/t")  y = Sub(t, "F/t")',
            "F (y) => (x) { t = Relu(y)  x = Add(t, t) }",
        ),
        [8, 8],
    ),
    "a body's input that hides one of two equal inputs": (
        model(
            "y = lab.F(x, x)",
            "F (a, b) => (y) { n = Constant <value_int = 2> ()  "
            'y = Loop(n, "", a) <body = g (int64 i, bool go, float[2] a) '
            "=> (bool on, float[2] z) { on = Identity(go)  z = Add(a, b) }> }",
        ),
        [24, -24],
    ),
    "another version of a domain": (
        model(
            "y = lab.F(x)",
            "F (x) => (y) { y = ai.onnx.ml.Binarizer(x) }",
            imports='"ai.onnx.ml": 1',
        ),
        [1, 0],
    ),
    "another version of a domain, in a subgraph": (
        model(
            branch("z = lab.F(x)"),
            "F (x) => (y) { y = ai.onnx.ml.Binarizer(x) }",
            imports='"ai.onnx.ml": 1',
        ),
        [1, 0],
    ),
    "an op that has changed since the function's opset": (
        model(
            "a = lab.F(x)  y = Sub(x, a)",
            "F (x) => (y) { y = ReduceMax <axes = [0]> (x) }",
            imports='"": 13',
        ),
        [0, -16],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_inlined_function_keeps_its_meaning(run, case):
    source, wanted = CASES[case]
    untouched, proto = source.SerializeToString(), inlined(source)
    onnx.checker.check_model(proto, full_check=True)
    assert "lab" not in [entry.domain for entry in proto.opset_import]
    np.testing.assert_allclose(run(proto, X), wanted, rtol=1e-6)
    assert source.SerializeToString() == untouched


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (model("y = lab.F(x)", "F (x) => (y) { y = lab.F(x) }"), "F calls itself"),
        (model("y = lab.F(x)", "F (a) => (y) { y = Neg(x) }"), "reads 'F/x' before"),
        (
            model(
                branch("z = lab.F(x)"),
                "F (x) => (y) { y = Softmax(x) }",
                imports='"": 11',
            ),
            "Softmax has another meaning",
        ),
    ],
)
def test_a_function_that_cannot_be_inlined_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        inlined(source)
