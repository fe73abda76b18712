"""Generates typed Python wrappers for ops defined in YAML."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["GenOpsError", "Report", "__version__", "generate"]

if TYPE_CHECKING:
    from .errors import GenOpsError
    from .pipeline import generate
    from .write import Report
else:

    def __getattr__(name):
        # Lazy, because every generated module imports this package for its runtime.
        import importlib

        homes = {"GenOpsError": ".errors", "Report": ".write", "generate": ".pipeline"}
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name], __name__), name)
