"""What to generate: `[tool.gen-ops]`, and black's settings for the output."""

from __future__ import annotations

import keyword
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .backends import BUILT_IN
from .errors import Place, Problems, Source, failure, hint
from .sources import on_disk, read_source, real

DEFAULT_WIDTH = 88


class Target(NamedTuple):
    """One generated package."""

    paths: tuple[Path, ...] = ()
    output: Path | None = None
    backend: str | None = None
    libraries: tuple[str, ...] = ()
    positional_attrs: bool = False
    templates: Path | None = None
    standalone: bool = False


class Project(NamedTuple):
    file: Path | None = None
    shared: Target = Target()
    targets: tuple[Target, ...] = ()


_SETTINGS: dict[str, type] = {
    "paths": list,
    "output": str,
    "backend": str,
    "libraries": list,
    "positional-attrs": bool,
    "templates": str,
    "standalone": bool,
}
_TARGET_HEADER = re.compile(r"\s*\[\[.*gen-ops.*targets")
_MISTAKEN_FOR = {
    "sources": "paths",
    "inputs": "paths",
    "out": "output",
    "package": "output",
}
_BLACK_SETTINGS: dict[str, type] = {
    "line-length": int,
    "target-version": list,
    "skip-string-normalization": bool,
    "skip-magic-trailing-comma": bool,
    "preview": bool,
    "unstable": bool,
    "enable-unstable-feature": list,
}
_NOUNS = {
    list: "a list of strings",
    str: "a string",
    bool: "true or false",
    int: "a number",
}


def backend_problem(backend: str) -> str | None:
    module, _, name = backend.partition(":")
    words = *module.split("."), name
    if module.endswith(".py"):
        return (
            f"a backend names a module, not a file: {module[:-3]}:{name or 'backend'}"
        )
    if backend in BUILT_IN or all(
        w.isidentifier() and not keyword.iskeyword(w) for w in words
    ):
        return None
    return (
        f"unknown backend {backend!r}{hint(backend, [*BUILT_IN, 'your.module:object'])}"
    )


def _project_files(start: Path) -> Iterator[tuple[Path, Source, dict[str, Any]]]:
    """Each `pyproject.toml` from `start` up to the repository's root, with its tools."""
    for folder in (start, *start.parents):
        file = folder / "pyproject.toml"
        if file.is_file():
            source = read_source(file)
            try:
                tools = tomllib.loads(source.text()).get("tool")
            except tomllib.TOMLDecodeError as error:
                message, _, where = str(error).partition(" (at ")
                place = Place(source, *map(int, re.findall(r"\d+", where)))
                if "\\" in message or "hex" in message:
                    message += "; write paths with forward slashes"
                if re.search(b"\r[^\n\0]", source.data):
                    message = "its lines must end in LF or CRLF, not in CR"
                message = place.pasting_slip() or message
                raise failure(f"invalid TOML: {message}", place) from None
            yield file, source, tools if isinstance(tools, dict) else {}
        if (folder / ".git").exists():
            return


def _place(source: Source, key: str, start: int) -> Place:
    """Where `key` is first set after line `start`."""
    found = Source("", "\n".join(source.lines[start:]).encode()).find(
        rf"(?<![\w-]){re.escape(key)}[\"']?\s*="
    )
    return Place(source, start + found.line, found.column)


def _is_of_type(value: object, kind: type) -> bool:
    if kind is list and isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    return type(value) is kind


def find_project(start: Path) -> Project:
    """The nearest `[tool.gen-ops]` at or above `start`."""
    for file, source, tools in _project_files(start):
        if "gen-ops" in tools:
            return _project(file, source, tools["gen-ops"])
        for name in tools:
            if name.lower().replace("_", "").replace("-", "") == "genops":
                message = f"unknown table [tool.{name}]; did you mean [tool.gen-ops]?"
                raise failure(message, source.find(re.escape(name)))
    return Project()


def _project(file: Path, source: Source, table: Any) -> Project:
    rows = table.get("targets", []) if isinstance(table, dict) else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        message = (
            "write [tool.gen-ops] once, and [[tool.gen-ops.targets]] for each target"
        )
        raise failure(message, source.find(r"\[.*gen-ops"))
    problems = Problems()
    common = {key: value for key, value in table.items() if key != "targets"}
    top = source.find(r"gen-ops\b.*\]").line
    starts = [n for n, line in enumerate(source.lines, 1) if _TARGET_HEADER.match(line)]

    def read(base: Target, row: Mapping[str, Any], start: int) -> Target:
        def refuse(key: str, problem: str) -> None:
            problems.error(_place(source, key, start), problem)

        return _target(base, row, file.parent, refuse)

    shared = read(Target(), common, top)
    targets = [read(shared, *pair) for pair in zip(rows, starts + [top] * len(rows))]
    problems.raise_errors()
    return Project(file, shared, tuple(targets) or (shared,))


def _target(
    base: Target,
    table: Mapping[str, Any],
    folder: Path,
    refuse: Callable[[str, str], None],
) -> Target:
    changes: dict[str, Any] = {}
    for key, value in table.items():
        kind = _SETTINGS.get(key)
        if kind is list and isinstance(value, str):
            value = [value]
        problem = None
        if kind is None:
            near = hint(key, [*_SETTINGS, "targets"], _MISTAKEN_FOR)
            problem = f"unknown setting {key!r}{near}"
        elif not _is_of_type(value, kind):
            problem = f"{key} must be {_NOUNS[kind]}, not {value!r}"
        elif key == "backend":
            problem = backend_problem(value)
        elif kind is not bool and "" in (value if kind is list else [value]):
            problem = f'{key} is empty; for this folder, write "."'
        elif kind is not bool and re.search("[\0-\x1f]", "".join(value)):
            problem = (
                f"{key} holds a control character; write paths with forward slashes"
            )
        if problem:
            refuse(key, problem)
        elif key == "paths":
            changes[key] = tuple(folder / on_disk(path) for path in value)
        elif key in ("output", "templates"):
            changes[key] = folder / on_disk(value)
        else:
            changes[key.replace("-", "_")] = tuple(value) if kind is list else value
    return base._replace(**changes)


def black_settings(output: Path) -> tuple[Path | None, dict[str, Any]]:
    """The file and the settings that black itself would use for `output`."""
    for file, source, tools in _project_files(real(output)):
        if isinstance(tools.get("black"), dict):
            given = {key.replace("_", "-"): v for key, v in tools["black"].items()}
            settings = {key: given[key] for key in _BLACK_SETTINGS if key in given}
            if str(settings.get("line-length")).isdecimal():
                settings["line-length"] = int(settings["line-length"])
            for key, value in settings.items():
                if not _is_of_type(value, _BLACK_SETTINGS[key]):
                    message = f"black's {key} must be {_NOUNS[_BLACK_SETTINGS[key]]}"
                    raise failure(message, source.find(key.replace("-", "[-_]")))
            return file, settings
    return None, {}
