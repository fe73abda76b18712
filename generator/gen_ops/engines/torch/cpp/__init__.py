"""Reads the schemas of an extension from its C++ sources, with no compiler."""

from .reading import read_sources

__all__ = ["read_sources"]
