"""Loads compiled op libraries."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator, Sequence

import torch

from ..libraries import Loader, why_missing


def registered_names() -> list[str]:
    """Such as `aten::add.Tensor`. TorchScript's own ops are not among them."""
    return torch._C._dispatch_get_all_op_names()


def try_loading(path: str) -> str | None:
    """Why the library cannot be loaded, or None once it is."""
    if missing := why_missing(path):
        return missing
    try:
        torch.ops.load_library(path)  # type: ignore[no-untyped-call, unused-ignore]
    except OSError as error:
        cause = str(error.__cause__ or error)
        if "undefined symbol" in cause:
            cause += (
                ". It may have been built against another PyTorch version or C++ ABI "
                f"than this {torch.__version__}"
            )
        return f"the op library {path} cannot be loaded: {cause}"
    return None


def _load_unless_present(path: str, namespaces: Sequence[str]) -> str | None:
    """PyTorch aborts the process if a second copy of a library defines its ops again."""
    own = tuple(f"{name}::" for name in namespaces if name not in ("aten", "prims"))
    present = [name for name in registered_names() if name.startswith(own)]
    if present and os.path.isfile(path) and os.path.getsize(path):
        with (
            open(path, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as library,
        ):
            if any(_defines(library, name) for name in present):
                return None
    return try_loading(path)


def _defines(library: mmap.mmap, op: str) -> bool:
    """Whether a library holds the text that defines a registered op.

    One that only adds kernels names the op too, but has no schema for it.
    """
    namespace, _, name = op.partition("::")
    schema = torch._C._dispatch_find_schema_or_throw(
        f"{namespace}::{name.partition('.')[0]}", name.partition(".")[2]
    ).schema()
    is_inferred = all(a.name == f"_{at}" for at, a in enumerate(schema.arguments))
    texts = [f"{name}(", f"{name} (", *[f"{name}\0"] * is_inferred]
    starts = (at for text in texts for at in _positions(library, text.encode()))
    # A linker may keep a short text as the end of a longer one, but not a whole schema.
    is_named = any(is_inferred or not _in_word(library, at) for at in starts)
    return is_named and library.find(namespace.encode()) >= 0


def _positions(library: mmap.mmap, text: bytes) -> Iterator[int]:
    at = -1
    while (at := library.find(text, at + 1)) >= 0:
        yield at


def _in_word(library: mmap.mmap, at: int) -> bool:
    before = library[at - 1 : at]
    return before.isalnum() or before == b"_"


loader = Loader(_load_unless_present)
