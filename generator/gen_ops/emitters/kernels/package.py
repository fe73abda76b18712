"""Every file of a package of kernels."""

from __future__ import annotations

import ast
import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from ...diagnostics import display, failure, real
from ...languages.python import docstrings
from ...model.names import claim
from ..emitter import Request
from .api import MODULES
from .kernels import Kernel, check_together, kernels_of
from .modules import module_source
from .specs import OpSpec
from .table import OpTable

_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_SOURCES = (".cc", ".cpp", ".cxx")
_LICENCE = "SPDX-License-Identifier: Apache-2.0"
_CMAKE_OWN_TARGETS = {"all", "clean", "help", "install", "package", "test"}


class _KernelFiles(NamedTuple):
    """Each is relative to the package's folder."""

    headers: list[str]
    sources: list[str]


def emit(request: Request) -> dict[str, str]:
    if not request.api.ops:
        raise failure("the definitions have no op to make a kernel for")
    kernels, own = kernels_of(request), _kernel_files(request)
    check_together(kernels, request)
    request.problems.raise_errors()

    files = _copies(request)
    files["cpp/op_count.h"] = request.render("op_count.h.jinja", count=len(kernels))
    files["cpp/table.cc"] = _table(request, kernels, own.headers)
    # The library must be built again if any of its C++ changes.
    compiled = sorted(
        (name, text) for name, text in files.items() if name.startswith("cpp/")
    )
    digest = hashlib.sha256(repr(compiled).encode()).hexdigest()[:32]
    files["cpp/digest.cc"] = request.render("digest.cc.jinja", digest=digest)
    files["CMakeLists.txt"] = _cmake_lists(request, files, own.sources)

    text = (
        request.api.descriptions[""]
        or "Ops for PyTorch, JAX, TensorFlow and onnxruntime."
    )
    docstring = docstrings.quote(docstrings.module_lines(text, request.line_length), "")
    specs = [OpSpec(kernel).fields() for kernel in kernels]
    python = {
        "__init__.py": request.render(
            "package.py.jinja", docstring=docstring, digest=digest
        ),
        "_ops.py": request.render("specs.py.jinja", ops=specs, classes=_classes(specs)),
        **{f"{engine}.py": module_source(request, engine) for engine in MODULES},
    }
    for name, code in python.items():
        if request.custom_templates:
            request.templates.check_python(name, code)
        files[name] = request.format_python(code)
    return {**files, "py.typed": ""}


def _classes(specs: list[dict[str, str]]) -> list[str]:
    """Those of the support code that the specs name, so that none is imported in vain."""
    trees = (ast.parse(text) for spec in specs for text in spec.values())
    used = {n.id for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Name)}
    return sorted({"Op"} | (used & {"Attr", "Gradient", "Rule", "Tensor"}))


def _copies(request: Request) -> dict[str, str]:
    """The code that is the same in every package."""
    folder = request.emitter.templates
    assert folder is not None
    copies = {}
    for pattern, comment in (
        ("_support/*.py", "#"),
        ("cpp/**/*.h", "//"),
        ("cpp/**/*.cc", "//"),
    ):
        for path in sorted(folder.glob(pattern)):
            text = path.read_text("utf-8")
            if comment == "#" and request.formatter_settings:
                text = request.format_python(text)
            copies[path.relative_to(folder).as_posix()] = (
                f"{comment} {_LICENCE}\n{text}"
            )
    return copies


def _kernel_files(request: Request) -> _KernelFiles:
    found, place = _KernelFiles([], []), request.places.get("kernels")
    paths: tuple[Path, ...] = request.options["kernels"]
    for path in dict.fromkeys(map(real, paths)):
        name = Path(os.path.relpath(path, real(request.output))).as_posix()
        if not path.is_file() or path.suffix not in (*_HEADERS, *_SOURCES):
            suffixes = ", ".join((*_HEADERS, *_SOURCES))
            request.error(
                f"{display(path)} is no C++ file: those end in {suffixes}", place
            )
        elif odd := re.search(r'["\\;\0-\x1f\ud800-\udfff]|\$<', name):
            message = (
                f"C++ and CMake cannot name a path with {odd[0]!r}: {display(path)}"
            )
            request.error(message, place)
        else:
            (found.headers if path.suffix in _HEADERS else found.sources).append(name)
    if not found.headers and len(found.sources) == len(set(map(real, paths))):
        request.error(
            "--kernels (`kernels`) must name a header that declares the kernels", place
        )
    return found


def _table(request: Request, kernels: list[Kernel], headers: list[str]) -> str:
    taken: set[str] = set()
    views = [
        OpTable(k).view(claim(f"op_{k.op.name.strip('_')}", taken)) for k in kernels
    ]
    # The table lies one folder down.
    includes = [os.path.normpath(f"../{header}") for header in headers]
    return request.render("table.cc.jinja", includes=includes, ops=views)


def _cmake_lists(request: Request, files: dict[str, str], sources: list[str]) -> str:
    target = re.sub(r"[^A-Za-z0-9_]", "_", Path(os.path.abspath(request.output)).name)
    return request.render(
        "CMakeLists.txt.jinja",
        target=f"{target}_kernels" if target in _CMAKE_OWN_TARGETS else target,
        runtime_sources=[
            n for n in files if n.startswith("cpp/gen_ops/") and n.endswith(".cc")
        ],
        sources=list(map(_cmake_string, sources)),
    )


def _cmake_string(text: str) -> str:
    return '"' + re.sub(r'["\\$@;]', r"\\\g<0>", text) + '"'
