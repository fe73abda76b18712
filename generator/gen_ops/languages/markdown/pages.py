"""The views of a Markdown reference. Every text in them is finished Markdown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ...diagnostics import Problems, on_disk
from ...model import NO_DEFAULT, Attr, Library
from ..language import Generated, Job
from ..python.api import Api, build_api
from ..python.descriptions import Item, deprecation, describe
from ..python.entries import Entry
from ..python.literals import literal
from ..python.modules import functions_of
from ..python.origins import extras
from ..python.signatures import Parameter
from ..python.style import Style, style_of
from ..templates import Templates
from . import text as markdown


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


def generate(library: Library, job: Job, problems: Problems) -> Generated:
    style = style_of(job)
    api = build_api(library, style, problems)
    problems.raise_errors()
    templates, pages = Templates("*.md.jinja"), _pages(api, style)
    files = {on_disk(p.path): templates.render("page.md.jinja", page=p) for p in pages}
    files["index.md"] = templates.render("index.md.jinja", pages=pages)
    return Generated(files, sum(not found[0].hidden for found in api.ops.values()))


def _pages(api: Api, style: Style) -> list[Page]:
    """One for each module that has a function that is not hidden."""
    found = []
    for module, entries in api.modules.items():
        public = sorted((e for e in entries if not e.hidden), key=lambda e: e.name)
        if public:
            functions = functions_of(module, api, style)
            signatures = {function.name: function.signature for function in functions}
            sections = tuple(_section(entry, api, signatures) for entry in public)
            text = markdown.block(api.descriptions.get(module, ""))
            found.append(Page(markdown.code(module), _path(module), text, sections))
    return found


def _path(module: str) -> str:
    # Site builders take both of these names for the front page.
    return f"{module}{'-ops' * (module.casefold() in ('index', 'readme'))}.md"


def _link(entry: Entry, label: str) -> str:
    # Renderers agree on the anchor of an ASCII heading only.
    anchor = f"#{entry.name}" if entry.name.isascii() else ""
    return f"[{markdown.code(label)}]({_path(entry.module)}{anchor})"


def _section(entry: Entry, api: Api, signatures: Mapping[str, str]) -> Section:
    first, *aliases = entries = api.ops[entry.op.key]
    title, link = markdown.code(entry.name), _link(entry, entry.name)
    warning = markdown.cell(deprecation(entry, entries))
    if entry is not first:
        summary = f"An alias of {_link(first, first.path)}."
        return Section(title, link, summary, summary, warning)
    text = describe(entry, with_defaults=False)
    rows = [
        (parameter.role, _row(parameter, item))
        for parameter, item in zip(entry.signature.parameters, text.parameters)
    ]
    source = f"{signatures[entry.name]} ..."
    return Section(
        title,
        link,
        markdown.block(text.summary),
        markdown.cell(text.summary),
        warning,
        markdown.fenced("python", source),
        markdown.block(text.body),
        markdown.code(entry.op.key),
        tuple(_link(a, a.path) + " (deprecated)" * a.deprecated for a in aliases),
        tuple(row for role, row in rows if role == "input"),
        tuple(row for role, row in rows if role in ("attr", "output_count")),
        tuple(Row(markdown.code(name), markdown.cell(t)) for name, t in text.outputs),
        tuple(markdown.code(m.name) for m in entry.op.methods),
        tuple(
            Row(
                markdown.code(key)
                + f" of {markdown.code(owner.name)}" * (owner is not entry.op),
                markdown.code(str(literal(value))),
            )
            for owner, key, value in extras(entry)
        ),
    )


def _row(parameter: Parameter, item: Item) -> Row:
    member, default = parameter.member, parameter.default
    return Row(
        markdown.code(item.name),
        markdown.cell(item.text),
        markdown.code(str(member.type) if isinstance(member, Attr) else "int"),
        "required" if default is NO_DEFAULT else markdown.code(str(literal(default))),
    )
