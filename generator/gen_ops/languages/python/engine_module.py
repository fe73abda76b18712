"""The view of `_engine.py`, which ties a package to the runtime and its backend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...model import Library
from .api import STANDALONE_PACKAGE
from .layout import Brackets, Code, lay_out
from .literals import string
from .scope import Import, backend_names, export_order, from_imports
from .style import Style

_FROM_RUNTIME = {
    "DTypeLike": "DTypeLike",
    "Package": "Package",
    "ShapeLike": "ShapeLike",
    "TensorValue": "TensorValue",
    "_Arg": "ArgSpec",
    "_Attr": "AttrSpec",
    "_LazyNames": "LazyNames",
    "_NodeBuilder": "new_builder",
    "_Op": "OpSpec",
    "_deprecated": "deprecated",
}
"""What every package imports from `runtime.support`, by the name that it gives it."""


@dataclass(frozen=True, slots=True)
class EngineView:
    imports: tuple[str, ...]
    is_built_in: bool
    custom_module: str | None
    types: tuple[str, ...]
    """The names that annotations take from the backend's module."""
    exports: tuple[str, ...]
    package: str
    loading: str | None
    """The statement that loads libraries and modules on import."""


def engine_view(style: Style, library: Library, has_operators: bool) -> EngineView:
    engine, loading = style.engine, _loading(style, library)
    used = {
        "direct": engine.direct_calls,
        "dispatch": style.dispatch,
        "is_operand": has_operators,
        "load": loading is not None,
    }
    helpers = _FROM_RUNTIME | {f"_{name}": name for name in used if used[name]}
    extra = backend_names([engine.no_output, *engine.attr_annotations.values()])
    types = {"Tensor", "TensorLike", *extra.difference(helpers)}
    if engine.is_built_in:
        types.update(["DTypeLike", *engine.own_types])
    exports = {*helpers, *types, "_PACKAGE"} - {"Package", "_load"}
    module, is_custom, _ = engine.backend.partition(":")
    return EngineView(
        imports=tuple(from_imports(_imports(style, helpers, types), style.width)),
        is_built_in=engine.is_built_in,
        custom_module=module if is_custom else None,
        types=tuple(sorted(types)),
        exports=tuple(sorted(exports, key=export_order)),
        package=_package(style, library),
        loading=loading,
    )


def _imports(style: Style, helpers: dict[str, str], types: set[str]) -> list[Import]:
    engine, root = style.engine, "." * style.standalone + STANDALONE_PACKAGE
    backend = f"{root}.backends.{engine.backend}"
    imports = [(backend, name, name) for name in types if engine.is_built_in]
    for local, name in helpers.items():
        home = backend if name in engine.support else f"{root}.runtime"
        if local not in types:
            imports.append((f"{home}.support", name, local))
    return imports


def _lists(**lists: Sequence[str]) -> list[Code]:
    """As keyword arguments, without the empty ones."""
    return [
        Brackets(f"{key}=[", list(map(string, texts)), "]")
        for key, texts in lists.items()
        if texts
    ]


def _package(style: Style, library: Library) -> str:
    backend = style.engine.backend
    arguments = ["__file__", *[f"backend={string(backend)}"] * bool(backend)]
    lists = _lists(libraries=style.libraries, dtypes=library.dtypes)
    return lay_out(
        Brackets("_PACKAGE = Package(", [*arguments, *lists], ")"), style.width
    )


def _loading(style: Style, library: Library) -> str | None:
    if "load" not in style.engine.support or not (style.libraries or style.modules):
        return None
    namespaces = sorted({op.domain for op in library.ops} - {""})
    lists = _lists(namespaces=namespaces, modules=style.modules)
    return lay_out(Brackets("_load(", ["_PACKAGE", *lists], ")"), style.width)
