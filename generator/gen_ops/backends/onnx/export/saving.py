"""Joins a checked model with its weights: in one message, or in a pair of files."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import onnx
from onnx.checker import MAXIMUM_PROTOBUF
from onnx.serialization import registry

from ..graph.constants import Constant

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
    """Keeps a whole model at `path` at every instant, in case the process is killed.

    Earlier files are replaced and never written to, as weights may be mapped from them.
    """
    data = path.with_name(f"{path.name}.data")
    if registry.get_format_from_file_extension(path.suffix) not in (None, "protobuf"):
        raise ValueError(
            f"save(): a model is binary, but onnx.load reads a {path.suffix} file as text; "
            "use .onnx, or onnx.save(m.build(outputs), path)"
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(f"save(): there is no folder {str(path.parent)!r}")
    for target in (path, data):
        if target.is_dir():
            raise IsADirectoryError(f"save(): {str(target)!r} is a folder")
    staging = Path(tempfile.mkdtemp(prefix=".saving-", dir=path.parent))
    had_model, undo = path.exists(), list[tuple[Path, Path]]()
    try:
        if weights:
            with _created(staging / "data", data) as file:
                _write_weights(model, weights, file, data.name)
        with _created(staging / "model", path) as file:
            file.write(model.SerializeToString())
        if weights and os.path.lexists(data):
            if had_model:
                _write_interim(model, staging, path, data)
                shutil.copy2(path, staging / "earlier model", follow_symlinks=False)
                undo.append((staging / "earlier model", path))
                os.replace(staging / "interim model", path)
            undo.append((staging / "earlier data", data))
            os.replace(data, staging / "earlier data")
        if weights:
            undo.append((data, staging / "data"))
            os.replace(staging / "data", data)
        os.replace(staging / "model", path)
        if had_model and not weights:
            data.unlink(missing_ok=True)
    finally:
        if (staging / "model").exists():  # the last move was not made
            for source, target in reversed(undo):
                if os.path.lexists(source):
                    os.replace(source, target)
        shutil.rmtree(staging)


@contextlib.contextmanager
def _created(path: Path, target: Path) -> Iterator[BinaryIO]:
    """A new file at `path`, with the mode of the `target` that it will replace."""
    with open(path, "xb") as file:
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


def _write_interim(
    model: onnx.ModelProto, staging: Path, path: Path, data: Path
) -> None:
    """Writes a model that reads a copy of the weights, to stand in while `data` changes.

    A link would spare the copy, but onnx refuses to read weights through one.
    """
    with open(staging / "data", "rb") as new, _created(staging / "copy", data) as file:
        shutil.copyfileobj(new, file)
    for tensor in model.graph.initializer:
        if tensor.external_data:
            tensor.external_data[0].value = f"{staging.name}/copy"
    with _created(staging / "interim model", path) as file:
        file.write(model.SerializeToString())
