"""What to generate: the tables of `pyproject.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..definitions.files import read_source
from ..diagnostics import (
    GenOpsError,
    Hints,
    Place,
    Problems,
    Source,
    failure,
    on_disk,
    real,
    text_of,
)
from ..emitters.registry import (
    built_in_emitters,
    find_emitter,
    style_problem,
)
from ..engines import Option
from ..engines.registry import backend_problem
from ..languages.python.formatting import black_settings
from .import_jobs import Import, import_from, import_options


class Target(NamedTuple):
    """One generated folder or file."""

    paths: tuple[Path, ...] = ()
    output: Path | None = None
    backend: str | None = None
    templates: Path | None = None
    language: str | None = None
    style: str | None = None
    options: Mapping[str, Any] = {}
    """The values of the emitters' own options, by name."""
    places: Mapping[str, Place] = {}
    """Of the values that come from the settings, by name."""

    def with_values(self, values: Mapping[str, Any]) -> Target:
        """`values` are by the names of `target_options`."""
        own = {key: value for key, value in values.items() if key in self._fields}
        others = {key: value for key, value in values.items() if key not in own}
        # A target is for kernels or for one backend, so either replaces an inherited other.
        if values.get("backend") and "kernels" not in values:
            others["kernels"] = ()
        if values.get("kernels") and "backend" not in values:
            own["backend"] = None
        places = {key: at for key, at in self.places.items() if key not in values}
        return self._replace(**own, options={**self.options, **others}, places=places)


class Project(NamedTuple):
    file: Path | None = None
    shared: Target = Target()
    targets: tuple[Target, ...] = ()
    imports: tuple[Import, ...] = ()

    @property
    def outputs(self) -> tuple[Path, ...]:
        return tuple(target.output for target in self.targets if target.output)

    @property
    def only_imports(self) -> bool:
        return bool(self.imports) and self.targets == (Target(),)


_SHARED_OPTIONS = (
    Option(
        name="paths",
        flag="PATH",
        type=Path,
        many=True,
        help="YAML files or folders (default: as [tool.gen-ops] says)",
    ),
    Option(
        name="output", type=Path, metavar="OUT", help="the folder or the file to write"
    ),
    Option(
        name="backend",
        metavar="B",
        help="an engine's name, such as numpy, or your.module:object",
    ),
    Option(
        name="language",
        metavar="L",
        help="the language to write: python (the default) or cpp",
    ),
    Option(
        name="style",
        metavar="S",
        help="the kind of output: chain (the default), plain, protocol, kernels or a plug-in's",
    ),
    Option(
        name="templates",
        type=Path,
        metavar="DIR",
        help="templates that extend the built-in ones",
    ),
)
_MISTAKEN_FOR = {
    "sources": "paths",
    "inputs": "paths",
    "out": "output",
    "package": "output",
}
_MISTAKEN_IN_IMPORTS = {"libraries": "sources", "paths": "sources"}
_LISTS = ("targets", "imports")
_Refuse = Callable[[str, str], None]
"""Takes a key and what is wrong with it."""
_NOUNS = {str: "a string", bool: "true or false", int: "a number"}


def target_options(styles: Iterable[object] = ()) -> dict[str, Option]:
    """Every setting of a target, which is also a flag of `generate`.

    A plug-in is loaded for its options only if its style is among `styles`.
    """
    named = (s for s in styles if isinstance(s, str) and not style_problem(s))
    emitters = (*built_in_emitters().values(), *map(find_emitter, named))
    own = {option.name: option for emitter in emitters for option in emitter.options}
    shared = {option.name: option for option in _SHARED_OPTIONS}
    return {**shared, **own, **shared}


def _project_files(start: Path) -> Iterator[tuple[Path, Source, dict[str, Any]]]:
    """Each `pyproject.toml` from `start` up to the repository's root, with its tools."""
    for folder in (start, *start.parents):
        file = folder / "pyproject.toml"
        if file.is_file():
            source = read_source(file)
            try:
                tools = tomllib.loads(text_of(source)).get("tool")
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
    problems, folder = Problems(), file.parent
    top = source.find(r"gen-ops\b.*\]").line

    def refuser(start: int) -> _Refuse:
        return lambda key, problem: problems.error(_place(source, key, start), problem)

    def rows(name: str) -> list[tuple[Mapping[str, Any], int]]:
        found = table.get(name, []) if isinstance(table, dict) else None
        if not isinstance(found, list) or not all(isinstance(r, dict) for r in found):
            message = (
                f"write [tool.gen-ops] once, and [[tool.gen-ops.{name}]] for each "
                f"{name[:-1]}"
            )
            raise failure(message, source.find(r"\[.*gen-ops"))
        header = re.compile(rf"\s*\[\[.*gen-ops.*{name}")
        starts = [n for n, line in enumerate(source.lines, 1) if header.match(line)]
        return list(zip(found, starts + [top] * len(found)))

    def target(base: Target, row: Mapping[str, Any], start: int) -> Target:
        options = target_options(styles)
        unknown = Hints([*options, *_LISTS], _MISTAKEN_FOR)
        read = base.with_values(_values(options, row, folder, unknown, refuser(start)))
        places = {key: _place(source, key, start) for key in row}
        return read._replace(places={**read.places, **places})

    target_rows, import_rows = map(rows, _LISTS)
    styles = [table.get("style"), *(row.get("style") for row, _ in target_rows)]
    common = {key: value for key, value in table.items() if key not in _LISTS}
    shared = target(Target(), common, top)
    targets = [target(shared, *row) for row in target_rows]
    imports = [_import(row, folder, refuser(start)) for row, start in import_rows]
    problems.raise_errors()
    project = Project(file, shared, tuple(targets) or (shared,))
    jobs = (job._replace(generated=project.outputs) for job in imports if job)
    return project._replace(imports=tuple(jobs))


def _import(table: Mapping[str, Any], folder: Path, refuse: _Refuse) -> Import | None:
    engine = table.get("engine")
    if not isinstance(engine, str):
        refuse("engine", 'an import needs its engine\'s name, as in engine = "torch"')
        return None
    try:
        options = {option.name: option for option in import_options(engine)}
    except GenOpsError as error:
        refuse("engine", error.problems[0].message)
        return None
    if "output" not in table:
        refuse("engine", 'this import needs a folder, as in output = "opdefs"')
    given = {key: value for key, value in table.items() if key != "engine"}
    mistaken = {k: v for k, v in _MISTAKEN_IN_IMPORTS.items() if v in options}
    unknown = Hints(options, mistaken)
    return import_from(engine, _values(options, given, folder, unknown, refuse), folder)


def _values(
    options: Mapping[str, Option],
    table: Mapping[str, Any],
    folder: Path,
    near: Hints,
    refuse: _Refuse,
) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in options:
            refuse(key, f"unknown setting {key!r}{near(key)}")
        elif problem := _value_problem(options[key], value) or _name_problem(
            key, value
        ):
            refuse(key, problem)
        else:
            values[key] = _value(options[key], value, folder)
    return values


def _name_problem(key: str, value: Any) -> str | None:
    check = {"backend": backend_problem, "style": style_problem}.get(key)
    return check(value) if check else None


def _items(option: Option, value: Any) -> list[Any]:
    return value if option.many and isinstance(value, list) else [value]


def _value_problem(option: Option, value: Any) -> str | None:
    kind = str if option.type is Path else option.type
    items = _items(option, value)
    if any(type(item) is not kind for item in items):
        noun = "a list of strings" if option.many else _NOUNS[kind]
        return f"{option.name} must be {noun}, not {value!r}"
    if "" in items:
        cure = '; for this folder, write "."' if option.type is Path else ""
        return f"{option.name} is empty{cure}"
    if kind is str and re.search("[\0-\x1f]", "".join(items)):
        return (
            f"{option.name} holds a control character; write paths with forward slashes"
        )
    return None


def _value(option: Option, value: Any, folder: Path) -> Any:
    items = _items(option, value)
    if option.type is Path:
        items = [folder / on_disk(item) for item in items]
    return tuple(items) if option.many else items[0]


def formatter_settings(
    language: str, output: Path
) -> tuple[Path | None, dict[str, Any]]:
    """The file whose `[tool.black]` applies to `output`, and those settings."""
    if language == "python":
        for file, source, tools in _project_files(real(output)):
            if isinstance(tools.get("black"), dict):
                return file, black_settings(tools["black"], source)
    return None, {}
