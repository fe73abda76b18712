"""What shapes an API besides its ops."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class ApiOptions(NamedTuple):
    """What shapes an API besides its ops. In annotations, names stand in braces."""

    positional_attrs: bool = False
    node_names: bool = False
    flat: bool = False
    one_module: bool = False
    """Whether every function is in the module `""`, as when the output is one file."""
    plain_results: bool = False
    """Whether several outputs come as a plain tuple, and not as a named one."""
    brief_docs: bool = False
    """Whether docs leave defaults to the signature, and say in one sentence what is written to."""
    runs_rules: bool = False
    """Whether functions carry out shape rules. If not, a rule can only add to the docs."""
    has_kernels: bool = False
    """Whether the ops are compiled from the definitions, so that stored graphs obey the rules."""
    reserved_modules: tuple[str, ...] = ()
    """Names that the emitter needs for files of its own."""
    input_annotation: str = "{TensorLike}"
    output_annotation: str = "{Tensor}"
    attr_annotations: Mapping[str, str] = {}
    """By kind, where they differ from the usual ones."""
    no_output: str = "None"
    """The annotation of a call that has no output."""
    none_means_default: bool = False
