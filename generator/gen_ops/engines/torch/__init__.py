"""PyTorch, with its extensions."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..engine import MODULES, Engine, Importer, ImportRequest, Option
from ..importing import are_text_files


def _read(request: ImportRequest) -> Iterable[Mapping[str, Any]]:
    from .importer import import_modules

    return import_modules(request)


_OPTIONS = (
    Option(
        name="sources",
        flag="SOURCE",
        type=Path,
        many=True,
        help="an op library, a C++ source, or a text file with one schema on each line",
    ),
    MODULES,
    Option(
        name="namespaces",
        flag="--namespace",
        many=True,
        metavar="NS",
        help="a namespace to import (default: what the sources add, or else aten)",
    ),
    Option(
        name="defines",
        flag="-D",
        many=True,
        metavar="NAME[=VALUE]",
        help="a macro that is defined for C++ sources",
    ),
    Option(
        name="undefines",
        flag="-U",
        many=True,
        metavar="NAME",
        help="a macro that no build defines",
    ),
    Option(
        name="include-dirs",
        flag="-I",
        type=Path,
        many=True,
        is_source=False,
        metavar="DIR",
        help="a folder in which to look for headers",
    ),
)

engine = Engine(
    backend="torch",
    importer=Importer(
        read=_read,
        options=_OPTIONS,
        summary="import PyTorch ops",
        example="my_ops.so -o opdefs",
        reads_only_text=lambda options: (
            are_text_files(options["sources"]) and not options["modules"]
        ),
        requires=("torch", "pcpp"),
    ),
    node_names=False,
    direct_calls=True,
    torch_tensors=True,
    own_types=("DTypeLike",),
    tracing="gen_ops.backends.torch.tracing",
)
