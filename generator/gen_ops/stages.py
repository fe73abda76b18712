"""The stages in order: load, check, merge, build views, render, format."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from .check import check
from .errors import Problem, Problems, Source
from .formatting import Formatter, joined
from .load import load
from .merge import merge
from .model import Library
from .render import Templates
from .settings import DEFAULT_WIDTH, Target
from .sources import on_disk
from .views.api import ENGINE_MODULE, STANDALONE_PACKAGE, Api, build_api
from .views.functions import Style
from .views.modules import engine_view, module_view, style_for
from .views.pages import pages


class Analysis(NamedTuple):
    defined: Library
    """As the engine has the ops, before overrides."""
    merged: Library
    api: Api
    warnings: list[Problem]


@contextlib.contextmanager
def without_collector() -> Iterator[None]:
    """Stages make many objects and no cycles; searching those would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_collector()
def analyse(sources: Iterable[Source], target: Target) -> Analysis:
    """Raises every error in the definitions at once."""
    problems = Problems()
    definitions = load(sources, problems)
    defined = check(definitions.library, problems)
    merged = merge(defined, definitions.overrides, problems, definitions.complete)
    api = build_api(merged, problems, target.positional_attrs, target.standalone)
    problems.raise_errors()
    return Analysis(defined, merged, api, problems.warnings)


def package_files(
    api: Api,
    target: Target,
    custom: Mapping[str, Source],
    style: Style,
    formatter: Formatter,
) -> dict[str, str]:
    """The text of every file in the package, by path."""
    templates = Templates(custom)
    engine = engine_view(target.backend, target.libraries, target.standalone, style)
    with without_collector():
        modules = [module_view(name, api, style) for name in api.modules]
        rendered = {
            m.path: templates.render("module.py.jinja", module=m) for m in modules
        }
    rendered[f"{ENGINE_MODULE}.py"] = templates.render("engine.py.jinja", engine=engine)
    files = {"py.typed": ""}
    for path, text in rendered.items():
        if custom:
            templates.check_python(path, joined(text))
        files[on_disk(path)] = (
            formatter.custom(text) if custom else formatter.pieces(text)
        )
    if target.standalone:
        files.update(_runtime_copy(style, formatter))
    return files


@without_collector()
def reference_files(api: Api, target: Target) -> dict[str, str]:
    """The text of every page of the Markdown reference, by path."""
    templates = Templates()
    views = pages(api, style_for(target.backend, DEFAULT_WIDTH))
    files = {
        on_disk(page.path): templates.render("page.md.jinja", page=page)
        for page in views
    }
    return {"index.md": templates.render("index.md.jinja", pages=views), **files}


def _runtime_copy(style: Style, formatter: Formatter) -> dict[str, str]:
    home = Path(__file__).parent
    parts = [home / "runtime", home / "backends/__init__.py"]
    parts += [home / "backends" / name for name in style.traits.files]
    paths = [
        file
        for part in parts
        for file in (part.glob("*.py") if part.is_dir() else [part])
    ]
    texts = {
        path.relative_to(home).as_posix(): path.read_text("utf-8") for path in paths
    }
    texts["__init__.py"] = (
        '"""A copy of the gen-ops runtime, for this package alone."""\n'
    )
    return {
        f"{STANDALONE_PACKAGE}/{name}": formatter.clean(text)
        for name, text in texts.items()
    }
