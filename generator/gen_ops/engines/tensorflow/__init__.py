"""TensorFlow, with its custom op libraries."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..engine import Engine, Importer, ImportRequest, Option
from ..importing import are_text_files, needing_extra


def _read(request: ImportRequest) -> Iterable[Mapping[str, Any]]:
    from concurrent.futures import ThreadPoolExecutor

    from .libraries import read_libraries

    request.progress("loading TensorFlow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # which announces itself
    # Two processes each need TensorFlow, so they start it at the same time.
    with ThreadPoolExecutor() as pool:
        libraries = pool.submit(read_libraries, request.options["sources"], request)
        with needing_extra("tensorflow"):
            from .importer import import_modules
    return import_modules(libraries.result(), request)


_OPTIONS = (
    Option(
        name="sources",
        flag="SOURCE",
        type=Path,
        many=True,
        help="an op library or an OpList (default: the installed TensorFlow's ops)",
    ),
    Option(
        name="api-defs",
        type=Path,
        many=True,
        metavar="DIR",
        help="a folder of ApiDefs to apply, of which later ones win",
    ),
)

engine = Engine(
    backend="tensorflow",
    importer=Importer(
        read=_read,
        options=_OPTIONS,
        summary="import TensorFlow ops",
        example="kernels.so -o opdefs",
        reads_only_text=lambda options: are_text_files(options["sources"]),
        requires=("tensorflow",),
    ),
    languages=("python", "markdown", "cpp"),
    direct_calls=True,
    no_output="{Operation} | None",
    attr_annotations={
        "string": "{str} | {bytes}",
        "tensor": "{TensorLike} | {TensorValue} | {TensorProto}",
        "func": "{FunctionLike}",
    },
    own_types=("DTypeLike", "ShapeLike"),
    none_means_default=True,
    dispatch="gen_ops.backends.tensorflow.dispatching:dispatch",
)
