"""Which emitter serves a target, and whether it can do what the target asks."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..diagnostics import Problems, failure
from ..emitters import Emitter, Request
from ..emitters.registry import (
    DEFAULT_STYLES,
    built_in_emitters,
    find_emitter,
    language_problem,
    style_problem,
)
from ..engines.registry import find_engine
from ..languages import LANGUAGES, Language
from ..output.ownership import OutputFormat
from .settings import Target

if TYPE_CHECKING:
    from ..definitions.reading import Libraries

KERNELS = "kernels"
"""The style that has a library to compile, and the option that chooses it."""


def style_of(target: Target) -> str:
    places = target.places
    if target.style is None:
        language = target.language or "python"
        if problem := language_problem(language):
            raise failure(problem, places.get("language"))
        if language == "python" and target.options.get(KERNELS):
            return KERNELS
        return DEFAULT_STYLES[language]
    if problem := style_problem(target.style):
        raise failure(problem, places.get("style"))
    language = find_emitter(target.style).language
    if target.language not in (None, language):
        message = f"the style {target.style} writes {language}, not {target.language}"
        raise failure(message, places.get("language") or places.get("style"))
    return target.style


def has_kernels(target: Target) -> bool:
    return style_of(target) == KERNELS


def emitter_of(target: Target) -> Emitter:
    return find_emitter(style_of(target))


def language_of(emitter: Emitter) -> Language:
    return LANGUAGES.get(emitter.language, Language())


def check_target(target: Target) -> None:
    """Raises if its style does not serve its backend, or lacks one of its options."""
    style, emitter, problems = style_of(target), emitter_of(target), Problems()
    places, language = target.places, emitter.language
    if style == DEFAULT_STYLES.get(language):
        subject, is_served = language, language in find_engine(target.backend).languages
    else:
        subject, is_served = (
            style,
            target.backend in emitter.engines or not emitter.engines,
        )
    if style == KERNELS and target.backend:
        message = "kernels serve every engine, so they take no --backend (`backend`)"
        problems.error(places.get("backend") or places.get(KERNELS), message)
    if not is_served:
        message = f"the backend {target.backend} has no {subject} form"
        if target.backend is None:
            message = f"the {subject} form needs --backend (`backend`)"
        if emitter.engines:
            message += f"; it works with {' and '.join(emitter.engines)}"
        keys = ("style", "language", "backend")
        problems.error(next(filter(None, map(places.get, keys)), None), message)
    # Targets in other languages may share these settings, so theirs are passed over.
    siblings = [e for e in built_in_emitters().values() if e.language == language]
    theirs = {option.name: option for e in siblings for option in e.options}
    for name in sorted(theirs.keys() - {option.name for option in emitter.options}):
        if target.options.get(name):
            setting = f"{theirs[name].spelling} (`{name}`)"
            message = f"the style {style} cannot honour {setting}; remove it"
            problems.error(places.get(name), message)
    problems.raise_errors()


def output_format(emitter: Emitter, output: Path) -> tuple[Path, OutputFormat]:
    """The folder that is written to, and how the emitter's files are known in it."""
    language = language_of(emitter)
    form = OutputFormat(
        header=emitter.header,
        suffixes=tuple(emitter.suffixes),
        marker=emitter.marker,
        only=output.name if emitter.one_file else None,
        preamble=language.preamble,
        compiled=language.compiled,
        headers=tuple(emitter.headers.items()),
    )
    return output.parent if emitter.one_file else output, form


def request_for(
    target: Target, emitter: Emitter, libraries: Libraries, problems: Problems
) -> Request:
    unset = {option.name: () if option.many else None for option in emitter.options}
    defined, merged = libraries.defined, libraries.merged
    if emitter is built_in_emitters()[KERNELS] and target.output:
        package = Path(os.path.abspath(target.output)).name
        defined, merged = defined.in_domain(package), merged.in_domain(package)
    return Request(
        emitter=emitter,
        library=merged,
        defined=defined,
        engine=find_engine(target.backend),
        options={**unset, **target.options},
        output=target.output or Path(),
        places=target.places,
        problems=problems,
    )
