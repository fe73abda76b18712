"""Generates typed Python wrappers for ops defined in YAML."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["GenOpsError", "Report", "__version__", "generate"]

if TYPE_CHECKING:
    from .diagnostics import GenOpsError
    from .output.writer import Report
    from .project.pipeline import generate
else:

    def __getattr__(name):
        # Lazy, because every generated module imports this package for its runtime.
        import importlib

        homes = {
            "GenOpsError": ".diagnostics",
            "Report": ".output.writer",
            "generate": ".project.pipeline",
        }
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name], __name__), name)
