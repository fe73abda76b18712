"""Loads compiled op libraries."""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ..libraries import is_loaded

_loaded: list[str] = []


def load_library(path: str, load: Callable[[str], object] = tf.load_library) -> None:
    """Skips a second copy of a library, whose kernels TensorFlow would refuse to run."""
    if is_loaded(path, _loaded):
        return
    try:
        load(path)
    except (OSError, tf.errors.OpError) as error:
        cause = getattr(error, "message", str(error))
        if "undefined symbol" in cause or "libtensorflow" in cause:
            cause += (
                f". It was built against another TensorFlow version or C++ ABI than "
                f"this {tf.__version__}; rebuild it with the flags of tf.sysconfig"
            )
        raise OSError(cause) from None
    _loaded.append(path)
