"""NumPy has no description of its ops to import."""

from ..engine import Engine

engine = Engine(backend="numpy", own_types=("DTypeLike",))
