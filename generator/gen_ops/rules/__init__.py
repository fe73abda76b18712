"""Shape rules: their parser, their checks and their typed tree. They know no language."""

from .analysis import rules_of
from .resolved import Binding, DTypeOf, Rules, TensorRule
from .tensors import spelling

__all__ = ["Binding", "DTypeOf", "Rules", "TensorRule", "rules_of", "spelling"]
