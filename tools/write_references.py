"""Writes docs/cli.md, docs/api.md and the keys in docs/format.md from the code.

A test fails if they are stale.
"""

import argparse
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

from gen_ops.cli.parser import build_parser
from gen_ops.definitions import format as yaml_format
from gen_ops.definitions import forms
from gen_ops.engines.registry import built_in_names, find_engine

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by tools/write_references.py. Edit the code instead. -->"

MODULES = ["gen_ops", "gen_ops.runtime", "gen_ops.runtime.toolkit", "gen_ops.engines"]
MODULES += ["gen_ops.emitters", "gen_ops.api"]
MODULES += [f"gen_ops.backends.{name}" for name in built_in_names()]
FOR_OUR_OWN_USE = {
    "Api": "children split",
    "CallPlan": "renames",
    "Engine": "is_built_in",
    "Function": "module_place",
    "ImportRequest": "is_chosen offered outputs problems unmatched",
    "Request": "custom_templates emitter formatter_settings last_results results",
    "GenOpsError": "problems",
    "Package": "backend dtypes folder needs_loading",
    "OpSpec": "has_scalars has_tuples is_alias result takes_output_count",
}
"""Members that look public, and are not promised."""
SELECTORS = ("name", "domain", "overload")
"""The keys by which an override picks what it changes."""
KEYS = re.compile(r"(?s)(?<=<!-- keys: begin -->\n).*(?=<!-- keys: end -->)")
MADE_BY_USERS = ("Model", "NodeBuilder")


def _subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    action = next(a for a in parser._actions if a.nargs == argparse.PARSER)
    assert isinstance(action.choices, dict)
    return action.choices


def _row(action: argparse.Action) -> str:
    value = action.metavar or "/".join(action.choices or ())
    flags = " / ".join(f"`{flag}`" for flag in action.option_strings)
    if not flags:
        flags = f"`{value}...`" if action.nargs == "*" else f"`{value}`"
    elif value:
        flags = f"{flags[:-1]} {value}`"
    name = action.dest.removeprefix("option ")
    setting = f"`{name}`" if name != action.dest else ""
    text = (action.help or "").replace("%%", "%").replace("*", r"\*")
    text = f"{text[0].upper()}{text[1:]}."
    if action.required and action.option_strings:
        text += " Required."
    return f"| {flags} | {text} | {setting} |"


def _command(parser: argparse.ArgumentParser) -> Iterator[str]:
    yield f"## {parser.prog}"
    example = (parser.epilog or "").rpartition("\n")[2].strip()
    yield f"{parser.description} For example: `{example}`"
    rows = [_row(action) for action in parser._actions if action.dest != "help"]
    if rows:
        head = ["| Argument | Meaning | Setting |", "| --- | --- | --- |"]
        table = "\n".join(head + rows)
        has_settings = any(not row.endswith("|  |") for row in rows)
        yield table if has_settings else re.sub(r"(?m)[^|]*\|$", "", table)


def command_line() -> Iterator[str]:
    yield "# The command line"
    yield (
        "`gen-ops` with no command runs `generate`. The exit status is 0 if all is well, "
        "1 for stale output or a breaking change, and 2 for bad input or usage. Where an "
        "argument has a setting, you can [put it in `pyproject.toml`](build.md#settings)."
    )
    for name, parser in _subcommands(build_parser(None)[0]).items():
        if name != "import":
            yield from _command(parser)
            continue
        for engine in filter(lambda n: find_engine(n).importer, built_in_names()):
            importing = _subcommands(build_parser([engine])[0])["import"]
            yield from _command(_subcommands(importing)[engine])


def _signature(function: Any) -> str:
    words, kind = [], None
    for parameter in function.parameters:
        if kind is griffe.ParameterKind.positional_only and parameter.kind is not kind:
            words.append("/")
        before, kind = kind, parameter.kind
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(
            kind.value, ""
        )
        if kind.value == "keyword-only" and before not in _STARRED:
            words.append("*")
        default = f"={parameter.default}" if parameter.default and not stars else ""
        words.append(f"{stars}{parameter.name}{default}")
    return f"({', '.join(word for word in words if word != 'self')})"


_STARRED = (griffe.ParameterKind.keyword_only, griffe.ParameterKind.var_positional)


def _text(item: Any) -> str:
    return inspect.cleandoc(item.docstring.value) if item.docstring else ""


def _title(name: str, item: Any) -> str:
    return f"`{name}{_signature(item) if item.is_function else ''}`"


def _public_members(item: Any) -> dict[str, Any]:
    """A backend's protocol is listed once, under `Backend`."""
    bases = {base.name: base for base in item.mro()}
    protocol = bases.pop("Backend").members if "Backend" in bases else ()
    hidden = {*FOR_OUR_OWN_USE.get(item.name, "").split(), *protocol}
    return {
        name: member
        for owner in (item, *bases.values())
        for name, member in owner.members.items()
        if not name.startswith("_") and name not in hidden
    }


def _entry(name: str, item: Any) -> Iterator[str]:
    yield f"### {name}"
    call = item.members.get("__init__") if name in MADE_BY_USERS else item
    if call.is_function:
        yield f"`{name}{_signature(call)}`"
    yield _text(item)
    members = _public_members(item) if item.is_class else {}
    if plain := [_title(key, m) for key, m in members.items() if not _text(m)]:
        yield f"It has {', '.join(plain)}."
    if rows := [
        f"| {_title(key, m)} | {' '.join(_text(m).split())} |"
        for key, m in members.items()
        if _text(m)
    ]:
        yield "\n".join(["| Member | Meaning |", "| --- | --- |", *rows])


def python_api() -> Iterator[str]:
    yield "# The Python API"
    yield (
        "This page lists what each public module exports. The pages on "
        "[the runtime](runtime.md), [backends](write-a-backend.md), "
        "[engines](write-an-engine.md), [emitters](write-an-emitter.md) and "
        "[ONNX](onnx.md) show how to use it."
    )
    package = griffe.load("gen_ops", search_paths=[ROOT / "generator"])
    listed: set[str] = set()
    for path in MODULES:
        module = package if path == "gen_ops" else package[path.partition(".")[2]]
        yield from (f"## {path}", _text(module))
        items = {str(name): module[str(name)] for name in module.exports or ()}
        if plain := [name for name, item in items.items() if not _text(item)]:
            yield f"Values and type aliases: {', '.join(f'`{name}`' for name in plain)}."
        for name, item in items.items():
            target = item.final_target if item.is_alias else item
            if name in plain:
                continue
            if target.path in listed:
                yield f"It also exports [`{name}`](#{name.lower()})."
            else:
                listed.add(target.path)
                yield from _entry(name, target)


def _keys(record: forms.Record, override: forms.Record | None = None) -> Iterator[str]:
    """The table of a record, then those of the records in it. `override` can change it."""
    yield f"### {record.title.capitalize()}"
    keys = dict(record.keys)
    if override:
        keys |= {name: key for name, key in override.keys.items() if name not in keys}
    rows = [["Key", "Meaning", "In an override"], ["---"] * 3]
    inner = {}
    for name, key in keys.items():
        use = "Yes" if name in record.keys else "Only there"
        if name in SELECTORS:
            use = "Picks it"
        elif override and name not in override.keys:
            use = "No"
        rows.append([f"`{name}`", key.doc.replace("|", r"\|"), use])
        if (item := _record_in(key)) and item is not yaml_format.OVERRIDE:
            changes = override and _record_in(override.keys.get(name))
            if item is yaml_format.OP:
                changes = yaml_format.OVERRIDE
            inner[item.title] = item, None if changes is item else changes
    yield "\n".join(f"| {' | '.join(row[: 3 if override else 2])} |" for row in rows)
    for item, changes in inner.values():
        yield from _keys(item, changes)


def _record_in(key: forms.Key | None) -> forms.Record | None:
    item = getattr(key and key.form, "item", None)
    return item if isinstance(item, forms.Record) else None


def _joined(blocks: Iterator[str]) -> str:
    return "\n\n".join([NOTICE, *filter(None, blocks)]) + "\n"


def pages() -> dict[Path, str]:
    docs, keys = ROOT / "docs", _joined(_keys(yaml_format.DOCUMENT))
    written = (docs / "format.md").read_text("utf-8")
    return {
        docs / "cli.md": _joined(command_line()),
        docs / "api.md": _joined(python_api()),
        docs / "format.md": KEYS.sub(lambda match: f"{keys}\n", written),
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8")
