"""An emitter writes one kind of output. Plug-ins import these names."""

from ..engines.engine import Option
from .emitter import Emitter, Request

__all__ = ["Emitter", "Option", "Request"]
