"""Generated expressions give what Python's own arithmetic gives for the rule's text."""

import itertools
import json
import math
import random
from fractions import Fraction

import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow

PYTHON = {"ceil_div": lambda a, b: math.ceil(Fraction(a) / b)}
COUNT = 150


def number(draw, depth):
    if depth == 0 or draw.random() < 0.2:
        return draw.choice(
            ["n", "n", "a", "b", "dims[0]", "dims[-1]", "1", "3", "-2", "16"]
        )
    first, second = number(draw, depth - 1), number(draw, depth - 1)
    operator = draw.choice(["+", "-", "*", "//", "%"])
    return draw.choice(
        [
            f"{first} {operator} {second}",
            f"({first}) {operator} ({second})",
            f"-({first})",
            f"{draw.choice(['min', 'max', 'ceil_div'])}({first}, {second})",
            f"max({first}, {second}, b)",
        ]
    )


def condition(draw, depth):
    if depth == 0:
        operands = [number(draw, 1) for _ in range(draw.choice([2, 2, 3]))]
        operands[0] = draw.choice([operands[0]] * 4 + ["p"])
        links = (
            f" {draw.choice(['<', '<=', '>', '>=', '==', '!='])} {o}"
            for o in operands[1:]
        )
        return draw.choice(["flag"] + [operands[0] + "".join(links)] * 5)
    first, second = condition(draw, depth - 1), condition(draw, draw.randrange(depth))
    operator = draw.choice(["and", "or"])
    return draw.choice(
        [
            f"not ({first})",
            f"{first} {operator} {second}",
            f"({first}) {operator} ({second})",
        ]
    )


def texts(make, seed):
    draw = random.Random(seed)
    made = (make(draw, draw.randrange(1, 4)) for _ in itertools.count())
    return list(itertools.islice((t for t in made if len(t) < 150), COUNT))


def environments():
    draw = random.Random(0)
    for _ in range(30):
        a, b, *dims = (draw.choice([-7, -2, -1, 0, 1, 2, 5]) for _ in range(4))
        n, p = draw.choice([0, 0, 1, 4, 7]), draw.choice([0.5, -1.5, math.nan])
        yield n, {"a": a, "b": b, "dims": dims, "flag": draw.random() < 0.5, "p": p}


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (ValueError, ZeroDivisionError) as error:
        return type(error)


def ops_with(lab, rules):
    attrs = {"a": "int", "b": "int", "dims": "list(int)", "flag": "bool", "p": "float"}
    ops = []
    for index, keys in enumerate(rules):
        schema = "(Tensor x, int a, int b, int[] dims, bool flag, float p) -> Tensor"
        lab.define(f"f{index}{schema}", lambda x, *_: x + 1, "CPU")
        ops.append(
            {
                "name": f"f{index}",
                "domain": "LAB",
                "inputs": [{"name": "x", "type": "any", "shape": ["n"]}],
                "outputs": [{"name": "y", "type": "any"}],
                "attrs": [
                    {"name": name, "type": type_} for name, type_ in attrs.items()
                ],
                **keys,
            }
        )
    module = lab.load(json.dumps({"ops": ops}))
    return [getattr(module, op["name"]) for op in ops]


def test_conditions(lab):
    rules = texts(condition, 1)
    functions = ops_with(lab, ({"checks": [text]} for text in rules))
    seen = set()
    for (text, function), (n, attrs) in itertools.product(
        zip(rules, functions), environments()
    ):
        wanted = outcome(eval, text, PYTHON, {"n": n, **attrs})
        found = outcome(function, torch.ones(n), **attrs)
        found = True if torch.is_tensor(found) else found is not ValueError and found
        assert found == wanted, (text, n, attrs)
        seen.add(wanted)
    assert seen == {True, False, ZeroDivisionError}


def test_sizes_in_wrappers_and_in_fake_kernels(lab):
    rules = texts(number, 2)
    offset = 10**9  # so that no size is negative

    def keys(text):
        output = {
            "name": "y",
            "type": "any",
            "like": "x",
            "shape": [f"({text}) + {offset}"],
        }
        return {"outputs": [output], "checks": [f"({text}) == p"]}

    functions = ops_with(lab, map(keys, rules))
    for (text, function), (n, attrs) in itertools.product(
        zip(rules, functions), environments()
    ):
        wanted = outcome(eval, text, PYTHON, {"n": n, **attrs})
        attrs["p"] = 0 if wanted is ZeroDivisionError else wanted
        found = outcome(function, torch.ones(n, device="meta"), **attrs)
        assert (len(found) - offset if torch.is_tensor(found) else found) == wanted, (
            text,
            n,
            attrs,
        )
