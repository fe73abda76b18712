"""Python names for ONNX's: `x` for `X`, and `is_nan` for `IsNaN`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...model import Endpoint, Member, Op
from ...model.names import snake_case

# Words whose inner capitals do not start a new word.
_WORDS = re.compile(
    "NaN|Q?MoE|(?:Ge|Swi|Re)GLU|(?:Si|Re|Ge)LU|Q?LoRA|PRelu|QLinear|CDist|Col2Im"
)


def _snake(name: str) -> str:
    return re.sub(
        "_+", "_", snake_case(_WORDS.sub(lambda word: word[0].capitalize(), name))
    )


def _renamed(
    members: Sequence[Member], others: Sequence[Member] = ()
) -> tuple[Any, ...]:
    """Names that differ only in case, such as `B` and `b`, stay as they are."""
    uses = Counter(map(_snake, {member.name for member in (*members, *others)}))
    return tuple(
        (
            replace(member, rename_to=name)
            if name != member.name and uses[name] == 1
            else member
        )
        for member, name in ((member, _snake(member.name)) for member in members)
    )


def pythonic(op: Op) -> Op:
    settable = op.settable_attrs()
    attrs = {attr.name: attr for attr in _renamed(settable, op.inputs)}
    function = _snake(op.name)
    return replace(
        op,
        endpoints=() if function == snake_case(op.name) else (Endpoint(name=function),),
        inputs=_renamed(op.inputs, settable),
        outputs=_renamed(op.outputs),
        attrs=tuple(attrs.get(attr.name, attr) for attr in op.attrs),
    )
