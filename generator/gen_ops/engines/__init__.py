"""What gen-ops knows about each engine. Plug-ins import these names."""

from .engine import Engine, Importer, ImportRequest, Option

__all__ = ["Engine", "ImportRequest", "Importer", "Option"]
