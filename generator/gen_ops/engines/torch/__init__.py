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
        help="an op library, or a text file with one schema on each line",
    ),
    MODULES,
    Option(
        name="namespaces",
        flag="--namespace",
        many=True,
        metavar="NS",
        help="a namespace to import (default: what the sources add, or else aten)",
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
        requires=("torch",),
    ),
    node_names=False,
    direct_calls=True,
    torch_tensors=True,
    own_types=("DTypeLike",),
    tracing="gen_ops.backends.torch.tracing",
)
