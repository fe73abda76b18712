"""Shows recorded nodes as text and as Graphviz source."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..protocol.node import Node, flatten

Describe = Callable[[Any], str]


def brief(value: Any) -> str:
    """One short line for an attr's value or a tensor."""
    # A symbolic value is shown by its repr, since its shape may be slow to infer.
    is_symbolic = all(type(getattr(value, k, None)) is str for k in ("name", "dtype"))
    if not is_symbolic and hasattr(value, "dtype") and hasattr(value, "shape"):
        shape = tuple(value.shape) if isinstance(value.shape, tuple) else value.shape
        return f"{getattr(value.dtype, 'name', value.dtype)}{shape}"
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    return reprlib.repr(value)


def is_shared(value: Any) -> bool:
    """Whether Python may use this very object for unrelated values."""
    kind = type(value)
    return kind in (bool, str, bytes) or (kind is int and -5 <= value <= 256)


def output_names(node: Node, count: int) -> list[str]:
    name = str(node.name)
    return [name] if count == 1 else [f"{name}:{index}" for index in range(count)]


def _outputs(node: Node) -> Iterator[tuple[Any, str]]:
    values = list(flatten(node.spec.outputs, node.outputs))
    return zip(values, output_names(node, len(values)))


def _settings(node: Node) -> list[str]:
    """The attrs worth showing: those that inputs and defaults do not imply."""
    return [
        f"{name}={brief(value)}"
        for name, value in node.attrs.items()
        if name not in node.spec.inferred
        and repr(value) != repr(node.spec.attr[name].default)
    ]


def to_text(nodes: Sequence[Node], describe: Describe) -> str:
    names: dict[int, str] = {}

    def show(value: Any) -> str:
        return names.get(id(value)) or describe(value)

    lines = []
    for node in nodes:
        inputs = [
            f"[{', '.join(map(show, entry))}]" if arg.is_list and entry else show(entry)
            for arg, entry in zip(node.spec.inputs, node.inputs)
        ]
        line = f"{node.name} = {node.spec.key}({', '.join(inputs + _settings(node))})"
        if node.device is not None:
            line += f" on {node.device}"
        if node.control_inputs:
            line += f" after {', '.join(str(c.name) for c in node.control_inputs)}"
        lines.append(line)
        names.update((id(v), name) for v, name in _outputs(node) if not is_shared(v))
    return "\n".join(lines)


def _label(*lines: str) -> str:
    def escape(text: str) -> str:
        text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
        # Graphviz reads entities and backslash codes even inside quotes.
        return text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')

    return 'label="' + "\\n".join(map(escape, lines)) + '"'


def to_dot(nodes: Sequence[Node], describe: Describe) -> str:
    lines = ["digraph {", '  node [shape=box, style=rounded, fontname="Helvetica"];']
    vertices: dict[int, str] = {}
    for index, node in enumerate(nodes):
        vertex = vertices[id(node)] = f"n{index}"
        device = [f"on {node.device}"] if node.device is not None else []
        title = dict.fromkeys([str(node.name), node.spec.key])
        lines.append(f"  {vertex} [{_label(*title, *_settings(node), *device)}];")
        for value in flatten(node.spec.inputs, node.inputs):
            if id(value) not in vertices:
                source = vertices[id(value)] = f"v{len(lines)}"
                lines.append(f"  {source} [{_label(describe(value))}, shape=ellipse];")
            lines.append(f"  {vertices[id(value)]} -> {vertex};")
        for control in node.control_inputs:
            lines.append(f"  {vertices[id(control)]} -> {vertex} [style=dashed];")
        vertices.update((id(v), vertex) for v, _ in _outputs(node) if not is_shared(v))
    return "\n".join([*lines, "}", ""])
