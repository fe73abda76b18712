"""What the top of a file for `torch.ops` holds: its imports, and what it loads."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...api import Parameter, Passing
from ...diagnostics import Place, failure
from ...engines.engine import module_name_problem
from ...languages.python import docstrings
from ...languages.python.file_scope import FileScope
from ...languages.python.imports import export_order
from ...languages.python.literals import string
from ...languages.python.names import is_python_name
from ...model import Op
from ..emitter import Request


class OpsFrom(NamedTuple):
    """The value of `--ops-from`."""

    module: str
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FileView:
    """What templates know as `module`."""

    name: str = ""
    path: str
    docstring: str
    imports: Sequence[str]
    loading: Sequence[str]
    exports: str
    extra: Mapping[str, Any]
    has_untyped_calls: bool
    mixes_numbers: bool
    names_classes: bool
    functions: Sequence[object] = ()


def namespace_of(op: Op) -> str:
    return op.domain or "aten"


def has_no_keyword(parameter: Parameter) -> bool:
    """One such as `from` after the `*` can be given only through `**`."""
    member = parameter.member
    is_keyword = parameter.passing is Passing.KEYWORD
    return is_keyword and member is not None and not is_python_name(member.name)


def attribute(
    owner: str, name: str, scope: FileScope, variables: Container[str] = ()
) -> str:
    """A name such as `from` cannot follow a dot. `variables` may hide `getattr`."""
    if is_python_name(name):
        return f"{owner}.{name}"
    return f"{scope.builtin('getattr', variables)}({owner}, {string(name)})"


def parse_ops_from(text: str, place: Place | None = None) -> OpsFrom:
    module, _, name = text.partition(":")
    path = module.lstrip(".")
    words = [*path.split("."), name] if path or not module else [name]
    if not all(map(is_python_name, words)) or module.endswith(".py"):
        raise failure(
            f"--ops-from takes MODULE:NAME, such as ._ops:ops, not {text!r}", place
        )
    return OpsFrom(module, name)


def check_options(request: Request, ops: Iterable[Op]) -> OpsFrom | None:
    """Reports the options that are wrong, and returns `--ops-from`."""
    options, places = request.options, request.places
    if request.output.suffix != ".py":
        message = "this style writes one file, so the output's name must end in .py"
        request.error(f"{message}, unlike {request.output.name}")
    for module in options["modules"]:
        if problem := module_name_problem(module):
            request.error(problem, places.get("modules"))
    if options["ops-from"] is None:
        return None
    ops_from = parse_ops_from(options["ops-from"], places.get("ops-from"))
    by_namespace = {op.domain: op for op in ops}
    if len(by_namespace) > 1:
        first, second, *_ = by_namespace.values()
        request.error(
            f"--ops-from serves one namespace, but {first.key} and {second.key} are in "
            "two; generate a file for each",
            places.get("ops-from") or second.place("domain"),
        )
    return ops_from


def file_view(
    request: Request,
    scope: FileScope,
    description: str,
    public: Iterable[str],
    extra: Mapping[str, Any],
) -> FileView:
    """Call it last, when `scope` has spelt every name that the rest of the file uses."""
    libraries, width = request.options["libraries"], request.line_length
    loading = [
        f"{scope.spell('torch')}.ops.load_library("
        f"{scope.spell('Path')}(__file__).parent / {string(library)})"
        for library in dict.fromkeys(libraries)
    ]
    # An `import` statement would bind a name, and a type checker would look for its types.
    loading += [
        f"{scope.spell('importlib')}.import_module({string(module)})"
        for module in request.options["modules"]
    ]
    lines = docstrings.module_lines(description, width) if description else []
    exports = ", ".join(map(string, sorted(public, key=export_order)))
    return FileView(
        path=request.output.name,
        docstring=docstrings.quote(lines, ""),
        imports=scope.imports(width),
        loading=loading,
        exports=f"__all__ = [{exports}]",
        extra=extra,
        has_untyped_calls=bool(libraries),
        mixes_numbers=scope.mixes_numbers,
        names_classes=scope.names_classes,
    )


def rendered(request: Request, **variables: object) -> str:
    text = request.render("module.py.jinja", **variables)
    if request.custom_templates:
        request.templates.check_python(request.output.name, text)
    return request.format_python(text)
