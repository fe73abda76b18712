"""What generated wrappers run on. Uses the standard library only."""

from .calls.builder import NodeBuilder
from .calls.decompositions import decompose, decomposition
from .modules import wrappers
from .protocol.backend import Backend
from .protocol.kernels import Kernels
from .protocol.lookup import use
from .protocol.node import Node
from .recordings.graph import Graph, Value
from .recordings.tape import Tape
from .specs.kinds import TensorValue
from .specs.ops import ArgSpec, AttrSpec, OpSpec, spec_of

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
