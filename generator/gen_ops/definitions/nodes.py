"""YAML text to trees of nodes that know their place.

The trees are built from the parser's events, because PyYAML's own composer cannot be
stopped at a limit and crashes the process on deep nesting.
"""

from __future__ import annotations

from typing import Any

import yaml

from ..diagnostics import NOT_UNICODE, GenOpsError, Place, Problems, Source, failure

MAX_DEPTH = 32
MAX_VALUES = 65_536
MAX_ALIAS_EXPANSION = 16 * 2**20
"""What all aliases of a file may stand for: each node counts 16, plus its text."""

TOO_MANY_VALUES = (
    f"this value's size is over the limit of {MAX_VALUES:,} items; make it an input"
)
_TOO_DEEP = f"nesting is deeper than the limit of {MAX_DEPTH}"
_NODE_WEIGHT = 16
# A space that YAML takes for text, before what looks like a key, an item or a comment.
_FALSE_INDENT = r"^[ -]*+[\xa0\u2000-\u200a\u202f\u3000]\s*+([-#{\[]|\w+:|$)"
_STANDARD = "tag:yaml.org,2002:"
_TAGS = {"!"} | {
    _STANDARD + name
    for name in ("str", "int", "float", "bool", "null", "binary", "seq", "map", "merge")
}

QUOTE_IT = "if this is text, quote it"
_CURES = {
    "mapping values are not allowed": "text that holds ': ' needs quotes; "
    "if this is a key, check its indentation",
    "cannot start any token": "text that starts with this character needs quotes",
    "unknown escape": "in double quotes a backslash starts an escape; use single quotes",
    "decimal number": "in double quotes a backslash starts an escape; use single quotes",
    "expected ',' or": "close the bracket, and quote text inside {...} or [...] "
    "that holds a comma, colon or bracket",
    "expected key": "check the indentation, and quote the whole of a text that starts "
    "with a quote or bracket",
    "expected <block end>": "check the indentation",
    "expected '-'": "check the indentation",
    "expected ':'": "a key needs a colon and a space after it",
    "end of stream": "a quote is not closed",
    "alphabetic or numeric": QUOTE_IT,
    "comment or line break": QUOTE_IT,
}


class _PythonLoader(yaml.SafeLoader):
    """For a PyYAML built without libyaml, which alone refuses escapes of no character."""

    def scan_flow_scalar(self, style: Any) -> Any:
        mark = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            token.value.encode()
        except (ValueError, OverflowError):
            problem = "found invalid Unicode character escape code"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark) from None
        return token


_LOADER = getattr(yaml, "CSafeLoader", _PythonLoader)


class Node(Place):
    """`value` is text, a list of nodes, or a dict of nodes by key."""

    __slots__ = ("keys", "plain", "tag", "value")

    def __init__(
        self, source: Source, event: Any, value: Any, plain: bool = False
    ) -> None:
        mark = event.start_mark
        self.source = source
        self.line = mark.line + 1
        self.column = mark.column + 1
        self.value = value
        self.plain = plain
        self.tag: str | None = event.tag
        self.keys: dict[str, Node]

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")

    @property
    def is_binary(self) -> bool:
        return self.tag == _STANDARD + "binary"


def compose(source: Source, problems: Problems) -> list[Node] | None:
    """The documents of a file; None, with a problem, if it cannot be read."""
    try:
        documents = _Composer(source, problems).documents()
        if all(document.is_null for document in documents):
            cure = "remove it, or write 'ops: []'"
            problems.warn(Place(source), f"this file is empty; {cure}")
        return documents
    except GenOpsError as error:
        problems.errors.extend(error.problems)
    except yaml.MarkedYAMLError as error:
        _explain(error, source, problems)
    except yaml.reader.ReaderError as error:
        message = NOT_UNICODE
        if "characters are not allowed" in error.reason and error.character:
            message = "YAML forbids this control character; remove it, or save as UTF-8"
        problems.error(source.at_byte(error.position), message)
    return None


def explain_indentation(source: Source, problems: Problems, since: int) -> None:
    """Adds the likely cause of the errors from index `since` on, which may show elsewhere."""
    errors = problems.errors[since:]
    if errors and not any("no-break space" in error.message for error in errors):
        place = source.find(_FALSE_INDENT)
        if place.line:
            message = "this line is indented with a no-break space; use plain spaces"
            problems.error(place, message)


def _explain(error: yaml.MarkedYAMLError, source: Source, problems: Problems) -> None:
    problem = error.problem or "invalid YAML"
    # The parser notices these only later; the mistake is where the construct began.
    late = any(words in problem for words in ("end of stream", "expected ':'"))
    mark = (error.context_mark if late else None) or error.problem_mark
    place = Place(source, mark.line + 1, mark.column + 1) if mark else Place(source)
    cure = next((cure for words, cure in _CURES.items() if words in problem), None)
    if "tab" in problem or place.text[place.column - 1 :].startswith("\t"):
        problem, cure = "YAML forbids a tab here", "indent with spaces"
    elif (
        "nesting" in problem
    ):  # the scanner looks ahead, and may meet its own limit first
        problem = _TOO_DEEP
    elif slip := place.pasting_slip():
        problem, cure = slip, None
    problems.error(place, f"{problem}; {cure}" if cure else problem)


class _Composer:
    def __init__(self, source: Source, problems: Problems) -> None:
        self._source = source
        self._problems = problems
        self._next: Any = _LOADER(source.data).get_event
        self._anchors: dict[str, tuple[Node, int] | None] = {}  # None while it is open
        self._weight = 0
        self._expansion = 0
        self._listed = 0  # items since the last key, so those of one attr's value

    def documents(self) -> list[Node]:
        documents = []
        while (event := self._next()) is not None:
            if type(event) is yaml.DocumentStartEvent:
                self._anchors.clear()
                documents.append(self._node(self._next(), 0))
        return documents

    def _refuse(self, event: Any, message: str) -> GenOpsError:
        mark = event.start_mark
        return failure(message, Place(self._source, mark.line + 1, mark.column + 1))

    def _node(self, event: Any, depth: int) -> Node:
        kind, anchor, before = type(event), event.anchor, self._weight
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag is not None and event.tag not in _TAGS:
            tag = event.tag.replace(_STANDARD, "!!")
            raise self._refuse(event, f"the tag {tag} is not allowed; {QUOTE_IT}")
        if kind is yaml.ScalarEvent:
            node = Node(self._source, event, event.value, event.implicit[0])
            self._weight += len(event.value)
        elif depth >= MAX_DEPTH:
            raise self._refuse(event, _TOO_DEEP)
        else:
            if anchor is not None:
                self._anchors[anchor] = None
            read = self._mapping if kind is yaml.MappingStartEvent else self._sequence
            node = read(event, depth + 1)
        self._weight += _NODE_WEIGHT
        if anchor is not None:
            self._anchors[anchor] = node, self._weight - before
        return node

    def _alias(self, event: Any) -> Node:
        name = event.anchor
        if name not in self._anchors:
            raise self._refuse(event, f"no anchor &{name} comes before; {QUOTE_IT}")
        found = self._anchors[name]
        if found is None:
            raise self._refuse(event, f"the alias *{name} is recursive")
        node, weight = found
        self._weight += weight
        self._expansion += weight
        if self._expansion > MAX_ALIAS_EXPANSION:
            limit = f"the limit of {MAX_ALIAS_EXPANSION >> 20} MiB"
            raise self._refuse(event, f"aliases expand to more than {limit}")
        return node

    def _sequence(self, start: Any, depth: int) -> Node:
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            self._listed += 1
            if self._listed > MAX_VALUES:
                raise self._refuse(start, TOO_MANY_VALUES)
            items.append(self._node(event, depth))
        return Node(self._source, start, items)

    def _mapping(self, start: Any, depth: int) -> Node:
        values: dict[str, Node] = {}
        node = Node(self._source, start, values)
        keys = node.keys = {}
        merged: list[Node] = []
        while type(event := self._next()) is not yaml.MappingEndEvent:
            self._listed = 0
            key = self._node(event, depth)
            value = self._node(self._next(), depth)
            name = key.value
            if type(name) is not str:
                self._problems.error(key, f"a key must be a name; {QUOTE_IT}")
            elif start.flow_style and value.value == "" and _lacks_colon(key, value):
                self._problems.error(key, _stray_text(name))
            elif name in keys:
                self._problems.error(key, f"duplicate key {name!r}", keys[name])
            elif name == "<<" and key.plain:
                merged += value.value if type(value.value) is list else [value]
            else:
                keys[name], values[name] = key, value
        for other in merged:
            if type(other.value) is not dict:
                self._problems.error(other, "only a mapping can be merged with '<<'")
                continue
            for name in other.value:
                if name not in keys:
                    keys[name], values[name] = other.keys[name], other.value[name]
        return node


def _lacks_colon(key: Node, value: Node) -> bool:
    end = value.column - 1 if value.line == key.line else None
    return value.plain and not key.text[key.column - 1 : end].rstrip().endswith(":")


def _stray_text(text: str) -> str:
    if ":" in text and " " not in text:
        return f"{text!r} has no value; put a space after the colon"
    return f"{text!r} has no value; inside {{...}} a comma ends text, so quote the text"
