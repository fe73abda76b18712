"""Joins a checked model with its weights: in one message, or in a pair of files."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import onnx
from onnx.checker import MAXIMUM_PROTOBUF

from .constants import Constant

# Runtimes map large weights into memory, which is simplest from the start of a page.
_PAGE = 4096
_CACHE_LINE = 64
_BYTES_PER_HEADER = 128


def embed(model: onnx.ModelProto, weights: Mapping[str, Constant]) -> None:
    size = sum(
        weight.nbytes + len(name.encode()) + _BYTES_PER_HEADER
        for name, weight in weights.items()
    )
    if size and size + model.ByteSize() > MAXIMUM_PROTOBUF:
        raise ValueError(
            f"build(): the weights take {size / 2**30:.1f} GiB, and a ModelProto holds "
            "at most 2 GB; use Model.save(path, outputs)"
        )
    for name, weight in weights.items():
        weight.write(model.graph.initializer.add(), name)


def save(model: onnx.ModelProto, weights: Mapping[str, Constant], path: Path) -> None:
    """Earlier files are never written to, as the weights may be mapped from them."""
    data = path.with_name(f"{path.name}.data")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"save(): there is no folder {str(path.parent)!r}")
    for target in filter(Path.is_dir, (path, data)):
        raise IsADirectoryError(f"save(): {str(target)!r} is a folder")
    staging = Path(tempfile.mkdtemp(prefix=".saving-", dir=path.parent))
    try:
        if weights:
            with _created(staging, data) as file:
                _write_weights(model, weights, file, data.name)
        with _created(staging, path) as file:
            file.write(model.SerializeToString())
        _swap_in(staging, path, data)
    finally:
        for target in (path, data):
            (staging / target.name).unlink(missing_ok=True)
        # It stays only if it has earlier files that could not be put back.
        with contextlib.suppress(OSError):
            staging.rmdir()


@contextlib.contextmanager
def _created(staging: Path, target: Path) -> Iterator[BinaryIO]:
    with open(staging / target.name, "xb") as file:
        if target.exists():
            shutil.copymode(target, file.name)
        yield file
        file.flush()
        os.fsync(file.fileno())


def _write_weights(
    model: onnx.ModelProto,
    weights: Mapping[str, Constant],
    file: BinaryIO,
    location: str,
) -> None:
    offsets: dict[Hashable, int] = {}
    for name, weight in weights.items():
        if not weight.is_large:
            weight.write(model.graph.initializer.add(), name)
            continue
        if weight.identity not in offsets:
            alignment = _PAGE if weight.nbytes >= 16 * _PAGE else _CACHE_LINE
            file.write(bytes(-file.tell() % alignment))
            offsets[weight.identity] = file.tell()
            file.writelines(weight.chunks())
        tensor = model.graph.initializer.add(
            name=name, data_location=onnx.TensorProto.EXTERNAL
        )
        weight.describe(tensor)
        tensor.external_data.add(key="location", value=location)
        tensor.external_data.add(key="offset", value=str(offsets[weight.identity]))
        tensor.external_data.add(key="length", value=str(weight.nbytes))


def _swap_in(staging: Path, path: Path, data: Path) -> None:
    """Two files cannot change in one step, so the model leaves first and arrives last.

    No model ever lies beside another's weights, even if the process is killed.
    """
    earlier = [path, data] if os.path.lexists(data) else []
    aside = {t: staging / f"{t.name}.earlier" for t in earlier if os.path.lexists(t)}
    with contextlib.ExitStack() as undo:
        for target, kept in aside.items():
            os.rename(target, kept)
            undo.callback(os.rename, kept, target)
        if (staging / data.name).exists():
            os.replace(staging / data.name, data)
            undo.callback(data.unlink)
        os.replace(staging / path.name, path)
        undo.pop_all()
    for kept in aside.values():
        kept.unlink()
