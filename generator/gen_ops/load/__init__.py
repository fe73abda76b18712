"""YAML text to op definitions and overrides."""

from .documents import Definitions, Override, load

__all__ = ["Definitions", "Override", "load"]
