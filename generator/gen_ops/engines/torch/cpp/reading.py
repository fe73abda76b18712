"""Turns the defs of C++ sources into schemas, and says why any is left out."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....definitions.files import read_source
from ....diagnostics import NOT_UNICODE, Place, display, failure, listing
from ...engine import ImportRequest
from ..schema import Entry, SchemaError, parse
from .blocks import Block, Def, Scanner
from .builds import Walk
from .headers import Headers
from .macros import Macros
from .texts import literals_of, place_in, prose_of, text_of
from .tokens import NAME, File, lines_of, spelled

_OP_NAME = re.compile(r"\s*(?:(\w+)::)?(\w+(?:\.\w+)?)\s*(\(|\Z)", re.ASCII)
_CAPITALS = re.compile(r"[A-Z][A-Z\d_]+")
_LOST_BYTE = "\ufffd"


class LeftOut(NamedTuple):
    key: str
    """Empty if not even the op's name could be read."""
    reason: str
    place: Place


def read_sources(
    paths: Sequence[Path], request: ImportRequest
) -> tuple[list[Entry], list[LeftOut]]:
    """In the order in which they are written. An op may come more than once."""
    folders = request.options["include-dirs"]
    for folder in itertools.filterfalse(os.path.isdir, folders):
        request.warn(f"-I {display(folder)} is not a folder")
    headers = Headers(folders, request, Macros().lexer)
    entries: list[Entry] = []
    left_out: dict[tuple[str, str], LeftOut] = {}
    warnings: dict[tuple[str, str], Place] = {}
    unknown: dict[str, Place] = {}
    for path in dict.fromkeys(paths):
        macros, scanner = _flags(request), Scanner()
        Walk(macros, headers, scanner).run(File(path, read_source(path).data))
        for token, doubt in scanner.doubts:
            warnings[doubt, str(token.place)] = token.place
        for found in scanner.defs:
            if problem := _namespace_problem(found.block, macros, headers, request):
                unknown.setdefault(problem, found.block.namespace[0].place)
                continue
            result = _read(found)
            if isinstance(result, LeftOut):
                left_out.setdefault((result.key, str(result.place)), result)
                continue
            entries.append(result)
            if _LOST_BYTE in result.comment:
                place = found.start.place
                message = f"the comment above this def loses a character: {NOT_UNICODE}"
                warnings[message, str(place)] = place
    for problem, place in unknown.items():
        request.error(problem, place)
    for (message, _), place in warnings.items():
        request.warn(message, place)
    if not (entries or left_out or unknown or warnings):
        raise _no_ops(paths, headers)
    return entries, list(left_out.values())


def _no_ops(paths: Sequence[Path], headers: Headers) -> Exception:
    names = listing([display(path) for path in paths])
    return failure(
        f"there are no ops in {names}: no TORCH_LIBRARY block that the flags keep has a "
        f"def{_missing(headers)}"
    )


def _missing(headers: Headers) -> str:
    if not headers.missing:
        return ""
    return f". These headers were not found, and may need -I: {listing([*headers.missing])}"


def _flags(request: ImportRequest) -> Macros:
    """The macros that every source starts with."""
    macros = Macros()
    for flag in request.options["defines"]:
        name, has_value, value = flag.partition("=")
        text = f"{name} {value if has_value else 1}"
        lines = list(lines_of(File(Path("-D"), os.fsencode(text)), macros.lexer))
        is_named = re.fullmatch(r"\w+(\(.*\))?", name) and len(lines) == 1
        if not is_named or not macros.define(lines[0], frozenset()):
            raise failure(f"-D takes NAME or NAME=VALUE, not {flag!r}")
    for name in dict.fromkeys(request.options["undefines"]):
        if not name.isidentifier():
            raise failure(f"-U takes the name of a macro, not {name!r}")
        if name in macros:
            raise failure(f"{name} is given to both -D and -U; remove one")
        macros.undefine(name, frozenset())
    return macros


def _namespace_problem(
    block: Block, macros: Macros, headers: Headers, request: ImportRequest
) -> str | None:
    """Only its capitals tell a macro that is not defined from a namespace's own name."""
    tokens, written = block.namespace, spelled(block.namespace)
    values = {flag.partition("=")[2] for flag in request.options["defines"]}
    settled = {*values, *request.options["undefines"]}
    words = [token.value for token in tokens if token.type == NAME]
    parts = sorted(part for part in macros.pasted if part in written)
    # Where the name reaches PyTorch's own macro directly, `BLAS` is likely to be meant.
    is_expanded = block.opener.is_from_macro or "EXPAND" in block.opener.value
    names = [
        name
        for name in (*parts, *words)
        if _CAPITALS.fullmatch(name) and name not in settled
        if is_expanded or "_" in name
    ]
    if len(tokens) > 1 or not words:
        flags = "".join(f", and -D {name}=NAME" for name in names if name != words[0])
        return (
            f"the namespace {written} needs a macro that is not defined; give -I with the "
            f"folder of its header, or define it with -D{flags}{_missing(headers)}"
        )
    if not names:
        return None
    name = names[0]
    otherwise = (
        "" if name == "TORCH_EXTENSION_NAME" else f", or -U {name} if it is no macro"
    )
    return (
        f"the namespace needs the macro {name}, which is not defined; give -D {name}=NAME "
        f"with the name that your build gives it{otherwise}"
    )


def _read(found: Def) -> Entry | LeftOut:
    namespace, place = spelled(found.block.namespace), found.start.place
    literals = literals_of(found.argument)
    if literals is None:
        names = [token.value for token in found.argument if token.type == NAME]
        macros = [n for n in names if _CAPITALS.fullmatch(n) and "SELECTIVE" not in n]
        cure = f"; if {macros[0]} is a macro, give -D or -I" if macros else ""
        return LeftOut("", f"its schema is not made of string literals{cure}", place)
    text = text_of(literals)
    head = _OP_NAME.match(text)
    key = f"{namespace}::{head[2]}" if head else ""
    if head and not head[3]:
        reason = (
            "its def has no schema, and only a compiler could infer one; write it out"
        )
        return LeftOut(key, reason, place)
    if _LOST_BYTE in text:
        return LeftOut(key, NOT_UNICODE, place_in(literals, text.index(_LOST_BYTE)))
    try:
        schema = parse(text, namespace)
    except SchemaError as error:
        reason = f"PyTorch cannot read this schema: {error}"
        return LeftOut(key, reason, place_in(literals, error.offset))
    if schema.namespace != namespace:
        reason = f"PyTorch refuses a schema of {schema.namespace} in this block"
        return LeftOut(key, reason, place)
    return Entry(schema, " ".join(text.split()), place, comment=prose_of(found.comment))
