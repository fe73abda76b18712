"""What shapes the Python code besides the ops."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...diagnostics import failure
from ...engines.engine import Engine, module_name_problem
from ..language import Job, Memo, ToolSettings

DEFAULT_WIDTH = 88

_BLACK_SETTINGS: dict[str, tuple[type, str]] = {
    "line-length": (int, "a number"),
    "target-version": (list, "a list of strings"),
    "skip-string-normalization": (bool, "true or false"),
    "skip-magic-trailing-comma": (bool, "true or false"),
    "preview": (bool, "true or false"),
    "unstable": (bool, "true or false"),
    "enable-unstable-feature": (list, "a list of strings"),
}


class Style(NamedTuple):
    engine: Engine
    libraries: tuple[str, ...]
    modules: tuple[str, ...]
    positional_attrs: bool
    node_names: bool
    flat: bool
    dispatch: bool
    standalone: bool
    black: Mapping[str, Any]
    width: int
    memo: Memo


def style_of(job: Job) -> Style:
    option = job.options.get
    black = _black_settings(job.formatter_settings) if job.formatter_settings else {}
    return Style(
        engine=job.engine,
        libraries=option("libraries", ()),
        modules=_modules(job),
        positional_attrs=option("positional-attrs", False),
        node_names=option("node-names", job.engine.node_names),
        flat=option("flat", False),
        dispatch=_dispatch(job),
        standalone=option("standalone", False),
        black=black,
        width=black.get("line-length", DEFAULT_WIDTH),
        memo=job.memo or Memo(),
    )


def _modules(job: Job) -> tuple[str, ...]:
    modules: tuple[str, ...] = job.options.get("modules", ())
    if modules and "load" not in job.engine.support:
        raise failure("--module (`modules`) needs --backend torch or tensorflow")
    for module in modules:
        if problem := module_name_problem(module):
            raise failure(problem)
    return modules


def _dispatch(job: Job) -> bool:
    dispatch: bool = job.options.get("dispatch", False)
    if dispatch and "dispatch" not in job.engine.support:
        raise failure("--dispatch (`dispatch`) needs --backend tensorflow")
    return dispatch


def _black_settings(table: ToolSettings) -> dict[str, Any]:
    given = {key.replace("_", "-"): value for key, value in table.values.items()}
    settings = {key: given[key] for key in _BLACK_SETTINGS if key in given}
    if str(settings.get("line-length")).isdecimal():
        settings["line-length"] = int(settings["line-length"])
    for key, value in settings.items():
        kind, noun = _BLACK_SETTINGS[key]
        items = value if type(value) is list else ()
        if type(value) is not kind or not all(isinstance(item, str) for item in items):
            place = table.source.find(key.replace("-", "[-_]"))
            raise failure(f"black's {key} must be {noun}", place)
    return settings
