"""The files of a package: views, then templates, then black."""

from __future__ import annotations

import ast
from pathlib import Path

from ...diagnostics import Place, Problems, Source, failure, on_disk
from ...model import Library
from ..language import Generated, Job
from ..templates import Templates
from .api import ENGINE_MODULE, METHODS_MODULE, STANDALONE_PACKAGE, build_api
from .engine_module import engine_view
from .formatting import Formatter, joined
from .methods import mixin_view
from .modules import module_views
from .rendering import python_templates
from .style import Style, style_of

_GEN_OPS = Path(__file__).parents[2]


def generate(library: Library, job: Job, problems: Problems) -> Generated:
    style = style_of(job)
    api = build_api(library, style, problems)
    problems.raise_errors()
    templates = python_templates(style.width, job.templates)
    views = {name: module_views(name, api, style) for name in api.modules}
    rendered = {
        view.path: templates.render("module.py.jinja", module=view)
        for own in views.values()
        for view in own
    }
    has_operators = any(method.is_binary for method in api.methods.values())
    engine = engine_view(style, library, has_operators)
    rendered[f"{ENGINE_MODULE}.py"] = templates.render("engine.py.jinja", engine=engine)
    if api.methods:
        mixin = mixin_view(api, {name: own[0] for name, own in views.items()}, style)
        rendered[f"{METHODS_MODULE}.py"] = templates.render(
            "methods.py.jinja", mixin=mixin
        )

    formatter = Formatter(style.black, style.memo)
    files = {"py.typed": ""}
    for path, text in rendered.items():
        if job.templates:
            _check_syntax(path, joined(text), templates)
        files[on_disk(path)] = (
            formatter.custom(text) if job.templates else formatter.pieces(text)
        )
    if style.standalone:
        for path, text in _runtime_copy(style).items():
            files[f"{STANDALONE_PACKAGE}/{path}"] = formatter.clean(text)
    return Generated(files, len(api.ops))


def _check_syntax(path: str, code: str, templates: Templates) -> None:
    try:
        compile(ast.parse(code), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        written = Place(Source(path, code.encode()), error.lineno or 0).text.strip()
        message = f"this makes {path} invalid Python ({error.msg}) near: {written}"
        raise failure(message, templates.likeliest_source(written)) from None


def _runtime_copy(style: Style) -> dict[str, str]:
    patterns = ["runtime/**/*.py", "backends/__init__.py"]
    if style.engine.is_built_in:
        patterns += ["backends/*.py", f"backends/{style.engine.backend}/**/*.py"]
    texts = {
        path.relative_to(_GEN_OPS).as_posix(): path.read_text("utf-8")
        for pattern in patterns
        for path in _GEN_OPS.glob(pattern)
    }
    title = '"""A copy of the gen-ops runtime, for this package alone."""\n'
    return {**texts, "__init__.py": title}
