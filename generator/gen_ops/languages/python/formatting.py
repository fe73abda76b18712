"""Formats code with black, as the project's `[tool.black]` says."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...diagnostics import Source, failure

if TYPE_CHECKING:
    import black

DEFAULT_WIDTH = 88

_SETTINGS: dict[str, tuple[type, str]] = {
    "line-length": (int, "a number"),
    "target-version": (list, "a list of strings"),
    "skip-string-normalization": (bool, "true or false"),
    "skip-magic-trailing-comma": (bool, "true or false"),
    "preview": (bool, "true or false"),
    "unstable": (bool, "true or false"),
    "enable-unstable-feature": (list, "a list of strings"),
}


def black_settings(table: Mapping[str, Any], source: Source) -> dict[str, Any]:
    """Those of the table's settings that shape code. `source` is the file that has it."""
    given = {key.replace("_", "-"): value for key, value in table.items()}
    settings = {key: given[key] for key in _SETTINGS if key in given}
    if str(settings.get("line-length")).isdecimal():
        settings["line-length"] = int(settings["line-length"])
    for key, value in settings.items():
        kind, noun = _SETTINGS[key]
        items = value if type(value) is list else ()
        if type(value) is not kind or not all(isinstance(item, str) for item in items):
            place = source.find(key.replace("-", "[-_]"))
            raise failure(f"black's {key} must be {noun}", place)
    return settings


def black_mode(settings: Mapping[str, Any]) -> black.Mode:
    import black  # slow to import, and most runs need not
    from black.mode import Preview, TargetVersion

    option = settings.get
    try:
        versions = option("target-version") or ["py310"]
        return black.Mode(
            target_versions={TargetVersion[v.upper()] for v in versions},
            line_length=option("line-length", DEFAULT_WIDTH),
            string_normalization=not option("skip-string-normalization"),
            magic_trailing_comma=not option("skip-magic-trailing-comma"),
            preview=bool(option("preview")),
            unstable=bool(option("unstable")),
            enabled_features={
                Preview[f] for f in option("enable-unstable-feature", ())
            },
        )
    except KeyError as error:
        raise failure(
            f"[tool.black]: this version of black does not know {error}"
        ) from None


def format_code(code: str, settings: Mapping[str, Any]) -> str:
    import black

    return black.format_str(code, mode=black_mode(settings))
