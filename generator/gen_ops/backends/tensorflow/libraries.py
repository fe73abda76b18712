"""Loads compiled op libraries."""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf  # type: ignore[import-untyped, unused-ignore]

from ..libraries import Loader, why_missing


def try_loading(path: str, load: Callable[[str], object]) -> str | None:
    """Why the library cannot be loaded, or None once it is."""
    if missing := why_missing(path):
        return missing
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


loader = Loader(lambda path, namespaces: try_loading(path, tf.load_library))
