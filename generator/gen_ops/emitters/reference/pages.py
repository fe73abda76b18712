"""The views of a Markdown reference. Every text in them is finished Markdown."""

from __future__ import annotations

from typing import NamedTuple

from ...api import NO_DEFAULT, Api, Function, Parameter
from ...api.declarations import signature_of
from ...api.descriptions import deprecation, describe
from ...api.origins import extras
from ...diagnostics import on_disk
from ...languages import markdown
from ...languages.python.docstrings import Item
from ...languages.python.literals import literal
from ...model import Attr
from ..emitter import Request


class Row(NamedTuple):
    name: str
    description: str
    type: str = ""
    default: str = ""


class Section(NamedTuple):
    """A function, or an alias of one, which has only a `summary` and a `deprecation`."""

    title: str
    link: str
    summary: str
    brief: str
    """The summary as a table's cell."""
    deprecation: str
    signature: str = ""
    description: str = ""
    op: str = ""
    aliases: tuple[str, ...] = ()
    inputs: tuple[Row, ...] = ()
    attrs: tuple[Row, ...] = ()
    outputs: tuple[Row, ...] = ()
    methods: tuple[str, ...] = ()
    extras: tuple[Row, ...] = ()


class Page(NamedTuple):
    title: str
    path: str
    description: str
    sections: tuple[Section, ...]


def emit(request: Request) -> dict[str, str]:
    pages = _pages(request.api)
    files = {on_disk(p.path): request.render("page.md.jinja", page=p) for p in pages}
    return {**files, "index.md": request.render("index.md.jinja", pages=pages)}


def _pages(api: Api) -> list[Page]:
    """One for each module that has a function that is not hidden."""
    found = []
    for module, functions in api.modules.items():
        public = sorted((e for e in functions if not e.hidden), key=lambda e: e.name)
        if public:
            sections = tuple(_section(function, api) for function in public)
            text = markdown.block(api.descriptions.get(module, ""))
            title = markdown.code(module) if module else "Functions"
            found.append(Page(title, _path(module), text, sections))
    return found


def _path(module: str) -> str:
    if not module:
        return "functions.md"
    # Site builders take both of these names for the front page.
    return (
        f"{module}-ops.md"
        if module.casefold() in ("index", "readme")
        else f"{module}.md"
    )


def _link(function: Function, label: str) -> str:
    # Renderers agree on the anchor of an ASCII heading only.
    anchor = f"#{function.name}" if function.name.isascii() else ""
    return f"[{markdown.code(label)}]({_path(function.module)}{anchor})"


def _section(function: Function, api: Api) -> Section:
    first, *aliases = functions = api.ops[function.op.key]
    title, link = markdown.code(function.name), _link(function, function.name)
    warning = markdown.cell(deprecation(function, functions))
    if function is not first:
        summary = f"An alias of {_link(first, first.path)}."
        return Section(title, link, summary, summary, warning)
    text = describe(function, api.options, with_defaults=False)
    rows = [
        (parameter.role, _row(parameter, item))
        for parameter, item in zip(function.parameters, text.parameters)
    ]
    source = f"{signature_of(function, api)} ..."
    return Section(
        title,
        link,
        markdown.block(text.summary),
        markdown.cell(text.summary),
        warning,
        markdown.fenced("python", source),
        markdown.block(text.body),
        markdown.code(function.op.key),
        tuple(
            _link(a, a.path) + (" (deprecated)" if a.deprecated else "")
            for a in aliases
        ),
        tuple(row for role, row in rows if role == "input"),
        tuple(row for role, row in rows if role not in ("input", "node_name")),
        tuple(Row(markdown.code(name), markdown.cell(t)) for name, t in text.outputs),
        tuple(markdown.code(m.name) for m in function.op.methods),
        tuple(
            Row(
                markdown.code(key)
                + ("" if owner is function.op else f" of {markdown.code(owner.name)}"),
                markdown.code(str(literal(value))),
            )
            for owner, key, value in extras(function)
        ),
    )


def _row(parameter: Parameter, item: Item) -> Row:
    member, default = parameter.member, parameter.default
    own_type = "type" if parameter.role == "dtype" else "int"
    return Row(
        markdown.code(item.name),
        markdown.cell(item.text),
        markdown.code(str(member.type) if isinstance(member, Attr) else own_type),
        "required" if default is NO_DEFAULT else markdown.code(str(literal(default))),
    )
