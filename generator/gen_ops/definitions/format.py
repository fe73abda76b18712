"""The YAML format, described once. Loading, hints, the schema and dumping follow it."""

from __future__ import annotations

import re
from typing import Any

from ..diagnostics import hint
from ..model import KINDS, Layout, Method, parse_layout, tidy
from ..runtime.specs.dtypes import ANY, FAMILY, GROUPS, parse_dtype
from . import rule_texts, values
from .forms import Key, Many, Record, Scalar
from .nodes import Node

MAX_NAME_LENGTH = 200
SCALARS = ("bool", "int", "float", "complex")
EXTRA_PREFIX = "x-"
"""Starts a key that is the user's own."""
NULL_IS_A_VALUE = ("default",)
"""Any other key that is null or left empty counts as absent."""
VISIBILITIES = ("visible", "hidden", "skip")


def _name(node: Node) -> str:
    name = values.text(node).strip()
    if not name:
        raise values.unexpected(node, "a name")
    if len(name) > MAX_NAME_LENGTH:
        raise values.unexpected(node, f"a name of at most {MAX_NAME_LENGTH} characters")
    return name


def _dotted(noun: str) -> Scalar:
    def read(node: Node) -> str:
        name = _name(node)
        if "/" in name or "\\" in name or "" in name.split("."):
            raise values.unexpected(node, f"{noun}, with single dots between its parts")
        return name

    return Scalar(read, _TEXT_SCHEMA)


def _visibility(node: Node) -> str:
    word = values.text(node).strip()
    if word.lower() not in VISIBILITIES:
        raise values.Invalid(
            node, f"unknown visibility {word!r}{hint(word, VISIBILITIES)}"
        )
    return word.lower()


def _message(node: Node) -> str:
    if node.plain and node.value.lower() in ("true", "yes", "false", "no"):
        return "Do not use it in new code." if values.flag(node) else ""
    return tidy(values.text(node))


def _layout(node: Node) -> Layout:
    if not isinstance(node.value, str):
        raise values.unexpected(node, "text such as (x, /, axis, *, out)")
    try:
        return parse_layout(values.text(node))
    except ValueError as error:
        raise values.Invalid(node, str(error)) from None


def _scalar_type(node: Node) -> str:
    word = values.text(node).strip()
    if word.lower() not in SCALARS:
        raise values.Invalid(
            node, f"{word!r} is no Python number type{hint(word, SCALARS)}"
        )
    return word.lower()


def _null(node: Node) -> None:
    if not node.is_null:
        raise values.unexpected(node, "null, the only default that an input can have")


def _own_dtype(node: Node) -> str:
    name = _name(node)
    if not re.fullmatch(r"\w+", name) or name.lower() in (ANY, "none"):
        raise values.unexpected(node, "a dtype's name, of letters, digits and _")
    known = parse_dtype(name)
    if known not in (None, name):
        raise values.Invalid(
            node, f"{name!r} already means {known}; choose another name"
        )
    return name


def _suggesting(*words: str) -> dict[str, Any]:
    """Completes `words`, but allows the other spellings that loading accepts."""
    return {"anyOf": [{"enum": list(words)}, _TEXT_SCHEMA]}


def _either_case(*words: str) -> str:
    return "|".join(
        re.sub("[a-z]", lambda m: f"[{m[0]}{m[0].upper()}]", w) for w in words
    )


def _any_case(*words: str) -> dict[str, Any]:
    either = {"type": "string", "pattern": f"^({_either_case(*words)})$"}
    return {"anyOf": [{"enum": list(words)}, either]}


# Editors guess a scalar's type, so `on` and `1.10` reach a schema as a bool and a number.
_TEXT_SCHEMA = {"type": ["string", "number", "boolean"]}
_RULES_SCHEMA = {"type": ["array", "string"], "items": _TEXT_SCHEMA}
# A pattern cannot match brackets, so it checks only the words.
_TYPE_WORD = (
    rf"({_either_case('list')})\s*\(|({_either_case('object')})\s*\([\w. ]+\)"
    rf"|{_either_case(*KINDS, 'graph', 'none')}|[)|\s]"
)
_ATTR_TYPE_SCHEMA = {
    "anyOf": [
        {"enum": [*KINDS, *(f"list({kind})" for kind in KINDS)]},
        {"type": "string", "pattern": f"^({_TYPE_WORD})+$"},
    ]
}

NAME = Scalar(_name, _TEXT_SCHEMA)
TEXT = Scalar(lambda node: tidy(values.text(node)), _TEXT_SCHEMA)
FLAG = Scalar(
    values.flag, {"anyOf": [{"type": "boolean"}, _any_case("yes", "no", "on", "off")]}
)
INTEGER = Scalar(values.integer, {"type": "integer"})
LAYOUT = Scalar(_layout, {"type": "string"})
METHOD = Scalar(
    lambda node: Method(name=_name(node), places={"name": node}), _TEXT_SCHEMA
)
TYPED = Scalar(lambda node: node, {})
"""Kept as a node until the attr's type is known."""

_RENAME = Key(NAME, "The name in Python.", mistaken_for=("rename", "python_name"))
_NO_DEFAULT = Key(FLAG, "Callers must give it, although the engine has a default.")
_DESCRIPTION = Key(TEXT, "Documentation, in Markdown.", mistaken_for=("doc", "help"))

ARG = Record(
    "an input or output",
    {
        "name": Key(NAME, "The engine's name for it."),
        "type": Key(
            Scalar(_name, _suggesting(*FAMILY, "any")),
            "A dtype, the name of a `type` or `list(type)` attr, or `any`, perhaps with `| none`. For an output, also `value(TYPE)`.",
            True,
            ("type_attr", "type_list_attr"),
        ),
        "count": Key(
            NAME, "The `int` attr that is this list's length.", True, ("number_attr",)
        ),
        "variadic": Key(FLAG, "A list whose length no attr records.", True),
        "optional": Key(FLAG, "It may be absent.", True, ("required",)),
        "ref": Key(
            FLAG,
            "The op may write to it.",
            True,
            ("is_ref", "inplace", "in_place", "mutable"),
        ),
        "scalars": Key(
            Many(Scalar(_scalar_type, _any_case(*SCALARS))),
            "Which of `bool`, `int`, `float` and `complex` reach the backend unconverted.",
            True,
        ),
        "tuple": Key(FLAG, "The function returns this list output as a tuple."),
        "default": Key(
            Scalar(_null, {"type": "null"}),
            "`null` lets callers leave out an input that takes `None` or has `like`.",
        ),
        "shape": Key(
            Scalar(rule_texts.shape, _RULES_SCHEMA), "Its sizes, such as `[..., n]`."
        ),
        "like": Key(NAME, "The input whose dtype, device and shape it has."),
        "dtype": Key(
            NAME, "A dtype, or a parameter that holds one; wins over `like`'s."
        ),
        "fill": Key(
            Scalar(values.any_number, _TEXT_SCHEMA),
            "The number that an allocated tensor starts with.",
        ),
        "differentiable": Key(
            FLAG, "`false` makes a floating tensor of a kernel a constant."
        ),
        "no_default": _NO_DEFAULT,
        "rename_to": _RENAME,
        "description": _DESCRIPTION,
    },
    required=("name", "type"),
)

ATTR = Record(
    "an attr",
    {
        "name": Key(NAME, "The engine's name for it."),
        "type": Key(
            Scalar(values.attr_type, _ATTR_TYPE_SCHEMA),
            "A kind of value, `list(TYPE)`, `object(dotted.Name)`, or a union such as `int | none`.",
            True,
        ),
        "allowed": Key(
            Scalar(TYPED.read, {"type": "array"}),
            "The only strings, numbers or dtypes that it or its items may be. Dtypes have the "
            f"groups {', '.join(GROUPS)}.",
            True,
            ("allowed_values", "enum", "choices"),
        ),
        "minimum": Key(
            INTEGER,
            "The least value of an int, or length of a list.",
            True,
            ("has_minimum", "min"),
        ),
        "optional": Key(FLAG, "`None` leaves it unset.", True, ("required",)),
        "omit_none": Key(
            FLAG,
            "The engine would misread `None` for this optional attr, so a call leaves it out.",
            True,
        ),
        "default": Key(TYPED, "Its value if none is given.", False, ("default_value",)),
        "no_default": _NO_DEFAULT,
        "rename_to": _RENAME,
        "description": _DESCRIPTION,
    },
    required=("name", "type"),
)

ENDPOINT = Record(
    "an endpoint",
    {
        "name": Key(
            _dotted("a function's name"),
            "A function name; `a.b.Name` puts it in module `a.b`.",
        ),
        "deprecated": Key(FLAG, "Calls under this name warn."),
        "exact": Key(
            FLAG, "The name keeps its spelling, and does not become snake case."
        ),
    },
    shorthand=True,
)

OP = Record(
    "an op",
    {
        "name": Key(
            NAME, "The engine's name for the op.", False, ("graph_op_name", "op_type")
        ),
        "domain": Key(
            Scalar(values.text, _TEXT_SCHEMA), "The engine's namespace for the op."
        ),
        "overload": Key(
            Scalar(lambda node: values.text(node).strip(), _TEXT_SCHEMA),
            "Tells apart the ops of one name, as in `domain::name.overload`.",
            False,
            ("overload_name",),
        ),
        "version": Key(
            INTEGER,
            "The version of its domain, such as an ONNX opset.",
            True,
            ("since_version", "opset"),
        ),
        "stateful": Key(
            FLAG, "It has effects beyond its outputs.", True, ("is_stateful",)
        ),
        "visibility": Key(
            Scalar(_visibility, _any_case(*VISIBILITIES)),
            "`hidden` gives a leading `_`; `skip` generates nothing.",
        ),
        "endpoints": Key(
            Many(ENDPOINT),
            "The function's name, then its aliases.",
            False,
            ("endpoint", "aliases", "rename_to"),
        ),
        "deprecated": Key(
            Scalar(_message, _TEXT_SCHEMA),
            "The warning that calls give.",
            False,
            ("deprecation", "deprecation_message"),
        ),
        "summary": Key(TEXT, "The first sentence of its docs."),
        "description": _DESCRIPTION,
        "arg_order": Key(Many(NAME), "Every input's engine name, in Python's order."),
        "order": Key(
            LAYOUT,
            "The engine's own order of inputs and attrs: `(self, other, *, alpha)`.",
            True,
        ),
        "signature": Key(
            LAYOUT, "Python's parameters, by engine names: `(x, /, min, *, out)`."
        ),
        "output_count": Key(
            FLAG, "`false` drops that parameter, if the engine knows the count."
        ),
        "returns": Key(
            Scalar(rule_texts.one_or_many, _RULES_SCHEMA),
            "The inputs and outputs that the function returns.",
        ),
        "checks": Key(
            Scalar(rule_texts.one_or_many, _RULES_SCHEMA),
            "Conditions that each call must meet, such as `k % 16 == 0`.",
        ),
        "sizes": Key(
            Scalar(rule_texts.chosen_sizes, rule_texts.SIZES_SCHEMA),
            "The sizes that its kernel chooses, such as `{k: {at_most: n}}`.",
        ),
        "gradient": Key(
            Scalar(rule_texts.call, {"type": "string"}),
            "The call that gives its kernel's gradients: `x = f_grad(grad(y), x)`.",
            False,
            ("grad", "backward", "vjp"),
        ),
        "batched": Key(FLAG, "Its kernel treats each position of `...` on its own."),
        "methods": Key(
            Many(METHOD),
            "Its methods and operators in `TensorMethods`, such as `clip` or `__mul__`.",
            False,
            ("method", "operators"),
        ),
        "inputs": Key(
            Many(ARG), "In the engine's order.", True, ("in_arg", "input_arg", "args")
        ),
        "outputs": Key(
            Many(ARG), "In the engine's order.", True, ("out_arg", "output_arg")
        ),
        "attrs": Key(
            Many(ATTR), "Plain values, not tensors.", True, ("attr", "attributes")
        ),
    },
)

_ARG_CHANGES = Many(ARG.override("a change to an input or output"))
_ATTR_CHANGES = Many(ATTR.override("a change to an attr"))

OVERRIDE = OP.override(
    "an override",
    description_prefix=Key(TEXT, "Text to put before the description."),
    description_suffix=Key(TEXT, "Text to put after the description."),
    inputs=OP.keys["inputs"]._replace(form=_ARG_CHANGES, doc="Changes to inputs."),
    outputs=OP.keys["outputs"]._replace(form=_ARG_CHANGES, doc="Changes to outputs."),
    attrs=OP.keys["attrs"]._replace(form=_ATTR_CHANGES, doc="Changes to attrs."),
)

DOCUMENT = Record(
    "a definitions file",
    {
        "module": Key(
            _dotted("a module name"),
            "The ops' module, which files may share. By default, the file's stem.",
        ),
        "description": Key(TEXT, "The module's docstring."),
        "split": Key(FLAG, "Spreads a large module's Python code over several files."),
        "dtypes": Key(
            Many(Scalar(_own_dtype, _TEXT_SCHEMA)),
            "The engine's own dtypes, which every file may then use.",
        ),
        "skip_others": Key(
            FLAG, "Generates only the ops that this file's overrides name."
        ),
        "ops": Key(Many(OP), "Op definitions.", False, ("op",)),
        "overrides": Key(
            Many(OVERRIDE),
            "API changes to ops defined in any file.",
            False,
            ("api_defs",),
        ),
    },
    required=(),
)
