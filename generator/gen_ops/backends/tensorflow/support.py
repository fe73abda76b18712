"""What generated packages take from this backend."""

from .dispatching import dispatch
from .libraries import loader

__all__ = ["dispatch", "load"]

load = loader.load
