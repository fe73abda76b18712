"""The files of a C++ output: views, then templates."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...diagnostics import on_disk
from ...languages.cpp import literals, names
from ...languages.cpp.comments import comment
from ...languages.cpp.layout import fit
from ...model.names import as_word, claim
from ..emitter import Request
from . import ALL_OPS, SUPPORT
from .checks import check
from .classes import ClassView, class_view
from .modules import build_modules
from .namespaces import namespace_of

# What a header includes, by a word of the code that needs it.
_STANDARD_HEADERS = {
    "std::complex": "complex",
    "size_t": "cstddef",
    "int64_t": "cstdint",
    "std::numeric_limits": "limits",
    "std::optional": "optional",
    "std::string": "string",
    "std::vector": "vector",
}
_LIBRARY_HEADERS = {
    "absl::string_view": "absl/strings/string_view.h",
    "absl::Span": "absl/types/span.h",
    "::Scope": "tensorflow/cc/framework/ops.h tensorflow/cc/framework/scope.h",
    "::NameAttrList": "tensorflow/core/framework/attr_value.pb.h",
    "::TensorProto": "tensorflow/core/framework/tensor.pb.h",
    "::PartialTensorShape": "tensorflow/core/framework/tensor_shape.h",
    "::DataType": "tensorflow/core/framework/types.h",
}


class ModuleView(NamedTuple):
    """The fields up to `extra` are public, for users' templates."""

    name: str
    namespace: str
    classes: Sequence[ClassView]
    extra: Mapping[str, Any]
    comment: str
    guard: str
    includes: Sequence[Sequence[str]]
    """The header's, in sections."""
    header: str
    support: str
    """This and `header` are paths from the module's folder."""


def emit(request: Request) -> dict[str, str]:
    library, problems = request.library, request.problems
    namespace = namespace_of(request)
    check(library, problems)
    modules = build_modules(library, problems)
    problems.raise_errors()
    request.templates.filters.update(fit=fit, quoted=literals.string)
    descriptions = {names.module_name(k): v for k, v in library.descriptions.items()}
    extras = {names.module_name(k): v for k, v in library.extras.items()}
    guarded: set[str] = set()

    def guard(name: str) -> str:
        words = as_word(f"{namespace.replace('::', '_')}_{name}".upper())
        return f"{claim(words, guarded)}_H_"

    # Outputs that share a namespace share this header's guard, as they do its code.
    support_guard = guard("gen_ops_support")
    files = {}
    for name, module in modules.items():
        classes = list(map(class_view, module.wrappers))
        support = _path_from(name, SUPPORT)
        borrowed = [_path_from(name, _header(other)) for other in module.borrowed]
        view = ModuleView(
            name,
            namespace,
            classes,
            extras.get(name, {}),
            comment(descriptions.get(name, "")),
            guard(name),
            _includes(classes, borrowed, support),
            _path_from(name, _header(name)),
            support,
        )
        for suffix in ("h", "cc"):
            path = on_disk(f"{name.replace('.', '/')}.{suffix}")
            files[path] = request.render(f"module.{suffix}.jinja", module=view)
    files[SUPPORT] = request.render(
        f"{SUPPORT}.jinja", namespace=namespace, guard=support_guard
    )
    # With a module's name in it, this guard differs from other outputs' in the namespace.
    all_guard = guard("_".join([*list(modules)[:1], "and_all"]))
    files[ALL_OPS] = request.render(
        f"{ALL_OPS}.jinja", headers=list(map(_header, modules)), guard=all_guard
    )
    return files


def _header(module: str) -> str:
    return f"{module.replace('.', '/')}.h"


def _path_from(module: str, path: str) -> str:
    """Relative to the including file, so that no include path is needed."""
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{_header(module)}"))


def _includes(
    classes: Sequence[ClassView], borrowed: list[str], support: str
) -> list[list[str]]:
    words = [text for view in classes for text in view.declared]
    for view in classes:
        words += (f"{s.type} {s.field_type} {s.default}" for s in view.setters)
        if len(view.outputs) == 1 and view.outputs[0].is_list:
            words.append("size_t")
    code = " ".join(words)

    def needed(table: Mapping[str, str]) -> list[str]:
        return " ".join(files for word, files in table.items() if word in code).split()

    own = sorted(borrowed + needed({"gen_ops::": support}))
    sections = (
        [f"<{name}>" for name in needed(_STANDARD_HEADERS)],
        [f'"{path}"' for path in sorted(own + needed(_LIBRARY_HEADERS))],
    )
    return list(filter(None, sections))
