"""The files of a package: views, then templates, then black."""

from __future__ import annotations

from ...api.package import METHODS_MODULE
from ...diagnostics import on_disk
from ...engines.engine import module_name_problem
from .._torch.tensors import refuse_unknown_dtypes
from ..emitter import ENGINE_MODULE, FAKES_MODULE, RUNTIME_COPY, Request
from .engine_module import engine_view
from .formatting import Formatter, joined
from .methods import mixin_view
from .modules import module_views
from .rendering import layout_filters
from .rules import fakes_file, runs_rules
from .standalone import runtime_copy


def emit(request: Request) -> dict[str, str]:
    _check_options(request)
    api, render = request.api, request.render
    if runs_rules(request):
        refuse_unknown_dtypes(request)
    request.templates.filters.update(layout_filters(request.line_length))
    views = {name: module_views(name, api, request) for name in api.modules}
    rendered = {
        view.path: render("module.py.jinja", module=view)
        for own in views.values()
        for view in own
    }
    engine = engine_view(request)
    rendered[f"{ENGINE_MODULE}.py"] = render("engine.py.jinja", engine=engine)
    if api.methods:
        mixin = mixin_view(api, {name: own[0] for name, own in views.items()}, request)
        rendered[f"{METHODS_MODULE}.py"] = render("methods.py.jinja", mixin=mixin)
    del views  # black and the formatted text can have their memory
    formatter = Formatter(request)
    files = {"py.typed": ""}
    for path, text in rendered.items():
        if request.custom_templates:
            request.templates.check_python(path, joined(text))
            files[on_disk(path)] = formatter.custom(text)
        else:
            files[on_disk(path)] = formatter.pieces(text)
    if fakes := fakes_file(request):
        files[f"{FAKES_MODULE}.py"] = fakes
    if request.options["standalone"]:
        for path, text in runtime_copy(engine.modules).items():
            files[f"{RUNTIME_COPY}/{path}"] = formatter.clean(text)
    return files


def _check_options(request: Request) -> None:
    options, places = request.options, request.places
    for module in options["modules"]:
        if problem := module_name_problem(module):
            request.error(problem, places.get("modules"))
    if options["dispatch"] and not request.engine.dispatch:
        message = "--dispatch (`dispatch`) needs --backend tensorflow"
        request.error(message, places.get("dispatch"))
