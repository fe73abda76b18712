"""PyTorch's schemas as plain values, and a parser for them. Neither needs PyTorch."""

from .parser import parse
from .tokens import SchemaError
from .values import Argument, Default, Entry, Schema, Type

__all__ = ["Argument", "Default", "Entry", "Schema", "SchemaError", "Type", "parse"]
