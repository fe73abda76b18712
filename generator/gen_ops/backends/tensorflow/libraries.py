"""Loads compiled op libraries."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]


def try_loading(path: str, load: Callable[[str], object]) -> str | None:
    """Why the library cannot be loaded, or None once it is."""
    if not os.path.isfile(path):
        return f"the op library {path} does not exist; build it, or correct its path"
    try:
        load(path)
    except (OSError, tf.errors.OpError) as error:
        cause = getattr(error, "message", str(error))
        if "undefined symbol" in cause or "libtensorflow" in cause:
            cause += (
                f". It was built against another TensorFlow version or C++ ABI than "
                f"this {tf.__version__}; rebuild it with the flags of tf.sysconfig"
            )
        return f"the op library {path} cannot be loaded: {cause}"
    return None


@functools.cache
def load_once(path: str) -> str | None:
    return try_loading(os.path.normpath(path), tf.load_library)
