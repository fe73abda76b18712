"""What generated wrappers run on. Uses the standard library only."""

from .backend import Backend, use
from .builder import NodeBuilder
from .decompositions import decompose, decomposition
from .graph import Graph, Value
from .kernels import Kernels
from .kinds import TensorValue
from .node import Node
from .package import wrappers
from .spec import ArgSpec, AttrSpec, OpSpec, spec_of
from .tape import Tape

__all__ = [
    "ArgSpec",
    "AttrSpec",
    "Backend",
    "Graph",
    "Kernels",
    "Node",
    "NodeBuilder",
    "OpSpec",
    "Tape",
    "TensorValue",
    "Value",
    "decompose",
    "decomposition",
    "spec_of",
    "use",
    "wrappers",
]
